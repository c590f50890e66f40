import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';
import { ignoreMissingPath } from '../../src/host/fs/files.ts';
import { startSession } from '../support/session.ts';
import { attachClient, type TerminalOptions } from '../support/terminal.ts';

/** Starts a session and returns it with helpers for TUI tests. */
export async function startTuiFixture(options = {}) {
  const session = await startSession(options);
  let recorderCount = 0;
  const readHomeFile = (name: string) =>
    ignoreMissingPath(() => readFileSync(join(session.home, name), 'latin1')) ?? '';
  session.writeFile('.local/state/covey/welcomed.json', '{"version":1}');

  /** Opens a workspace whose only pane runs `script` in bash, or a shell if `script` is omitted. */
  const openWorkspace = (script?: string, label = 'work'): Promise<string> => {
    return session.createPane({ label, command: script && ['bash', '-c', script] });
  };

  return {
    ...session,
    readHomeFile,
    openWorkspace,
    attachTerminal: (options: Partial<TerminalOptions> = {}, ...args: string[]) =>
      attachClient({ ...options, env: { ...session.env, ...options.env } }, ...args),
    listPanes: async () => (await session.call('pane.list', {})).panes,
    /** Opens a pane that prints `prelude` and `listening`, then records every input byte. */
    async startInputRecorder(prelude = '', label?: string) {
      const fileName = `input-${++recorderCount}`;
      const paneId = await openWorkspace(`stty raw -echo; printf '${prelude}listening'; exec cat >${fileName}`, label);
      return { paneId, readInput: () => readHomeFile(fileName) };
    },
    /** Starts a proxy socket to the server, which can be stopped and restarted. */
    async startRelay() {
      const socket = join(session.home, 'relay.sock');
      const connections = [];
      const server = createServer((downstream) => {
        const upstream = createConnection(session.socket);
        connections.push(downstream, upstream);
        pipeline(downstream, upstream, downstream, () => {});
      });
      const start = () => once(server.listen(socket), 'listening');
      const stop = () => {
        server.close();
        for (const connection of connections.splice(0)) connection.destroy();
      };
      onTestFinished(stop);
      await start();
      return { socket, start, stop };
    },
  };
}

export const getClipboardText = (terminal) => terminal.events.findLast(({ type }) => type === 'clipboard')?.text;
