/** Prints and revokes the web page's links, without leaving a link where other users can read it. */
import { once } from 'node:events';
import qrcode from 'qrcode-generator';
import type { ServerChoice } from '../../../host/session/server-choice.ts';
import {
  ACCESS_LEVELS,
  type AccessLevel,
  issueToken,
  readAddress,
  readToken,
  revokeToken,
} from '../../../host/session/web-tokens.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';
import { printJson, printLine, printSync } from '../../output/print.ts';

const QUIET_ZONE_MODULES = 4;
const BLACK_ON_WHITE = '\x1b[38;5;16;48;5;231m';

/** The token is in the URL fragment, so that browsers omit it from the request line and the Referer header. */
export const buildLink = (origin: string, session: string, access: AccessLevel): string =>
  `${origin}/#token=${issueToken(session, access)}`;

/** Draws two modules per cell in fixed colours, because some cameras cannot read a light-on-dark code. */
function drawQrCode(text: string): string {
  const code = qrcode(0, 'L');
  code.addData(text);
  code.make();
  const size = code.getModuleCount();
  const getModuleBit = (y: number, x: number): number =>
    Number(Math.min(x, y) >= 0 && Math.max(x, y) < size && code.isDark(y, x));
  const coordinates = Array.from({ length: size + 2 * QUIET_ZONE_MODULES }, (_, index) => index - QUIET_ZONE_MODULES);
  return coordinates
    .filter((y) => y % 2 === 0)
    .map(
      (y) =>
        `${BLACK_ON_WHITE}${coordinates.map((x) => ' ▀▄█'[getModuleBit(y, x) + 2 * getModuleBit(y + 1, x)]).join('')}\x1b[0m`,
    )
    .join('\n');
}

/** Returns false without printing if a client with the read-only link could read the full link from this pane. */
export async function showLink(
  origin: string,
  { session, insidePane }: ServerChoice,
  access: AccessLevel,
): Promise<boolean> {
  const isExposed = insidePane && access === 'full';
  if (isExposed && readToken(session, 'read-only')) return false;
  const link = buildLink(origin, session, access);
  const warning =
    access === 'full' ? 'Anyone with this link has shell access.' : 'Anyone with this link can read every pane.';
  // The server conceals a pane once its output contains the link, so an empty hyperlink precedes the QR code.
  const text = `\x1b]8;;${link}\x1b\\\x1b]8;;\x1b\\${drawQrCode(link)}\n${link}\n${warning} \`covey web revoke\` revokes it.`;
  if (!isExposed) {
    printLine(text);
    return true;
  }
  // Uses the alternate screen, so that the link is not saved in the pane's history.
  const hideLink = (): void => printSync('\x1b[?1049l');
  printSync(`\x1b[?1049h\x1b[H${text}\nPress Enter to hide it. `);
  const onInterrupt = (): void => {
    hideLink();
    process.kill(process.pid, 'SIGINT');
  };
  process.once('SIGINT', onInterrupt);
  await Promise.race([once(process.stdin, 'data'), once(process.stdin, 'end')]);
  process.stdin.pause();
  process.off('SIGINT', onInterrupt);
  hideLink();
  return true;
}

export const LINK_WITHHELD_MESSAGE =
  'the read-only link can read this pane, so run `covey web link` in a terminal outside covey';

export async function runWebLink({
  values,
  server,
  json,
  isHumanReadable,
}: Invocation<{ read_only?: boolean }>): Promise<void> {
  const origin = readAddress(server.session);
  if (!origin)
    throw new ApiError(
      'web_not_started',
      'the web server has never been started for this session',
      'run `covey web` first',
    );
  const access = values.read_only ? 'read-only' : 'full';
  if (json) printJson({ link: buildLink(origin, server.session, access) });
  else if (!isHumanReadable) printLine(buildLink(origin, server.session, access));
  else if (!(await showLink(origin, server, access))) throw new ApiError('link_withheld', LINK_WITHHELD_MESSAGE);
}

export async function runWebRevoke({ values, server, json }: Invocation<{ read_only?: boolean }>): Promise<void> {
  const revoked = values.read_only ? (['read-only'] as const) : ACCESS_LEVELS;
  for (const access of revoked) revokeToken(server.session, access);
  if (json) printJson({ revoked });
  else
    printLine(
      `${values.read_only ? 'The read-only link' : 'Every link'} has been revoked. \`covey web link\` creates a new one.`,
    );
}
