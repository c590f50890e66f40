import { existsSync, rmSync } from 'node:fs';
import { describeSession, listSessions, type SessionEntry } from '../../../host/session/sessions.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';
import { printJson, printLine } from '../../output/print.ts';
import { formatTable } from '../../output/tables.ts';
import { confirmStop } from '../server/confirm-stop.ts';
import { stopServer } from '../server/handlers.ts';

export async function runSessionList({ json, isHumanReadable, program }: Invocation): Promise<void> {
  const sessions = await listSessions();
  if (json || !(isHumanReadable || program.asHerdr)) return printJson({ sessions });
  printLine(
    formatTable<SessionEntry>(sessions, {
      session: ({ name }) => name,
      status: ({ running }) => (running ? 'running' : 'stopped'),
      socket: ({ socket_path }) => socket_path,
    }),
  );
}

export async function runSessionStop(invocation: Invocation<{ yes?: boolean }>): Promise<void> {
  await confirmStop(invocation);
  const { session } = invocation.server;
  await stopServer(invocation);
  invocation.printTextOrJson(`stopped session ${session}`, { stopped: true, session: await describeSession(session) });
}

export async function runSessionDelete(invocation: Invocation): Promise<void> {
  const session = await describeSession(invocation.server.session);
  const { name } = session;
  if (session.running) {
    throw new ApiError('session_running', `session ${name} is running`, `run \`covey session stop ${name}\` first`);
  }
  const existingPaths = [session.session_dir, session.socket_path].filter(existsSync);
  if (existingPaths.length === 0)
    throw new ApiError('session_not_found', `session ${name} not found`, 'run `covey session list`');
  for (const path of existingPaths) rmSync(path, { recursive: true });
  invocation.printTextOrJson(`deleted session ${name}`, { deleted: true, session });
}
