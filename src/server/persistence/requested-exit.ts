import type { Pane } from '../pane/pane.ts';

const EXIT_COMMAND_TIMEOUT_MS = 5000;
const KEY_TIMEOUT_MS = 2000;
const MAX_TAIL_LENGTH = 64;
const PASTE_MARKER = /\x1b\[20[01]~/g;
const EXIT_COMMAND = /(^|[\r\n\x03\x15\x1b]) *[/:.]?(exit|logout|quit|w?q!?)( \d+|\(\))? *(\r|\n|\x1b\[13u)$/;
// Ctrl-C and Ctrl-D, plain or in the kitty protocol; a pager's `q`; and a command line that ends in `exit`.
const EXIT_KEY = /([\x03\x04]|\x1b\[(99|100);5u|(^|[\r\n])q|[;&] *exit( \d+)?[\r\n])$/;
/** SIGHUP, SIGKILL and SIGTERM, which no key sends. */
const SIGNAL_EXIT_CODES = [129, 137, 143];

/** Returns a predicate for whether an exit of the pane's program, occurring now, is the response to typed input. */
export function trackExitRequests({ input, clock }: Pane): (exitCode?: number) => boolean {
  let tail = '';
  let lastInputMs = Number.NEGATIVE_INFINITY;
  let isFromUser = false;
  input.written.on(({ data, source }) => {
    tail = (tail + data.slice(-MAX_TAIL_LENGTH)).slice(-MAX_TAIL_LENGTH);
    lastInputMs = clock.now();
    isFromUser = source === 'user';
  });
  return (exitCode = 0) => {
    const elapsedMs = clock.now() - lastInputMs;
    const keys = tail.replace(PASTE_MARKER, '');
    if (EXIT_COMMAND.test(keys)) return elapsedMs < EXIT_COMMAND_TIMEOUT_MS;
    return elapsedMs < KEY_TIMEOUT_MS && !SIGNAL_EXIT_CODES.includes(exitCode) && (isFromUser || EXIT_KEY.test(keys));
  };
}
