/** The entry point. Each `import()` is a bundle of its own, so only what a command needs is loaded. */
import { basename } from 'node:path';
import { type ConnectOptions, Connector } from './cli/connection.ts';
import { runCommandLine } from './cli/run.ts';
import type { Client } from './client/client.ts';
import { chooseServer, type ServerRequest } from './host/session/server-choice.ts';

export async function main(
  { launcher, calledAs }: { launcher: string; calledAs: string },
  words: string[],
): Promise<void> {
  process.exitCode = await runCommandLine(
    {
      launcher,
      asHerdr: basename(calledAs) === 'herdr',
      attach: async (options) => (await import('./tui/attach.ts')).attach(options),
      serveWeb: async (options) => (await import('./web/gateway.ts')).serveWeb(options),
      serveMcp: async (server) => (await import('./mcp/serve.ts')).serveMcp(server),
      runTmux: async (mode, args, host) => (await import('./tmux/run.ts')).runTmux(mode, args, host),
      readTmuxKeys: async (paths) => (await import('./tmux/import/keys.ts')).readTmuxKeys(paths),
      runQueue: async (verb, request) => (await import('./queue/main.ts')).runQueueCommand(verb, request),
      runServer: async (options) => (await import('./server/boot.ts')).runServer(options),
    },
    basename(calledAs) === 'tmux' ? ['tmux', ...words] : words,
  );
}

/** What the package exports to programs. */
export async function connect(launcher: string, options: ServerRequest & ConnectOptions): Promise<Client> {
  const { socket, session, ...hello } = options;
  const connector = new Connector(chooseServer({ socket, session }), launcher);
  return connector.connect(hello).catch(async (error) => Promise.reject(await connector.annotateError(error)));
}
