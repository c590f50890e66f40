import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { findExecutable } from '../../src/host/process/spawn.ts';
import { runTmux } from '../../src/tmux/run.ts';
import { COVEY, runCovey, startSession } from '../support/session.ts';

const REAL_TMUX = findExecutable('tmux', process.env.PATH);
/** The major and minor version as a number, for example 3.3 for tmux 3.3a. */
export const TMUX_RELEASE =
  REAL_TMUX && Number(/\d+\.\d+/.exec((await runCovey({}, ['-V'], { command: REAL_TMUX })).stdout));
/** covey follows 3.3a. Earlier releases have other default sizes and error messages. */
export const isTmuxUnavailable = !REAL_TMUX || TMUX_RELEASE < 3.3;

export const LIST_ALL_PANES = 'lsp -a -F #S:#I.#P|#{session_id}#{window_id}#D|#W#F|#{pane_active}|#{window_layout}';

/** Runs real tmux on a private socket, and covey's front end in this process so that long sequences are fast. */
export async function startTmuxPair() {
  const session = await startSession();
  const socket = join(session.home, 'tmux.sock');
  const runRealTmux = (args) =>
    runCovey(session.env, ['-u', '-f', '/dev/null', '-S', socket, ...args], { command: REAL_TMUX });
  onTestFinished(() => runRealTmux(['kill-server']));
  const runCoveyTmux = async (args) => {
    const client = await session.connect();
    const output = { stdout: '', stderr: '' };
    const createWriter = (stream) => (text) => Boolean(Object.assign(output, { [stream]: output[stream] + text }));
    const stderrSpy = vi.spyOn(process.stderr, 'write').mockImplementation(createWriter('stderr'));
    const connect = async () => client;
    const server = { socket: session.socket, session: 'default', insidePane: false };
    const host = {
      launcher: COVEY,
      server,
      print: createWriter('stdout'),
      hasTerminal: () => false,
      start: connect,
      connect,
      attach: async () => 1,
    };
    const code = await runTmux('command', ['-S', socket, ...args], host);
    stderrSpy.mockRestore();
    client.close();
    return { code, ...output };
  };
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(session.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const commandHistory = [];
  const expectSameResult = async (line, assert = expect) => {
    const args = typeof line === 'string' ? line.split(' ') : line;
    commandHistory.push(args.join(' '));
    const [expected, actual] = await Promise.all([runRealTmux(args), runCoveyTmux(args)]);
    assert(
      actual,
      commandHistory
        .filter((pastCommand) => !pastCommand.startsWith('lsp -a'))
        .slice(-8)
        .join('\n'),
    ).toEqual(expected);
    return actual;
  };
  return { runRealTmux, runCoveyTmux, expectSameResult, call: session.call };
}
