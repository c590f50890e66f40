/** The background process that runs hooks for events that no tmux command causes, such as the exit of a program. */
import { spawn } from 'node:child_process';
import { hasEventHooks } from './hook-events.ts';
import type { Interpreter } from './interpreter.ts';
import { buildCommandEnvironment } from './launch.ts';
import type { Server } from './server.ts';

export const WATCH_FLAG = '--run-hooks';

const needsWatcher = (server: Server): boolean => server.sessions.length > 0 && hasEventHooks(server);

export async function ensureHookWatcher(server: Server): Promise<void> {
  if (!needsWatcher(server) || (await server.isLockHeld('hooks'))) return;
  // The watcher outlives the pane that starts it, so it must not identify as that pane.
  const entries = Object.entries(buildCommandEnvironment(server, undefined));
  const env = Object.fromEntries(entries.filter(([name]) => !/^((COVEY|HERDR)_\w+_ID|TMUX_PANE)$/.test(name)));
  const argv = [server.host.launcher, 'tmux', WATCH_FLAG];
  spawn(process.execPath, argv, { env, cwd: '/', stdio: 'ignore', detached: true }).unref();
}

/** Exits with the last session or hook, or when the covey server stops. */
export async function runHookWatcher(interpreter: Interpreter): Promise<void> {
  const { server } = interpreter;
  for (let fingerprint: string | undefined; ;) {
    ({ fingerprint } = await server.call('layout.wait', { fingerprint }));
    await interpreter.runPendingHooks();
    // The lock is lost when the covey server restarts, so it is acquired on each iteration.
    const isOnlyWatcher = needsWatcher(server) && (await server.tryLock('hooks'));
    if (!isOnlyWatcher) await server.releaseLock('hooks');
    await server.close();
    if (!isOnlyWatcher) return;
  }
}
