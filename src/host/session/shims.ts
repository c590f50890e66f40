/** Shims that run covey under the names of other programs. */
import { dirname, join, resolve } from 'node:path';

/** Returns the directory that contains only the shim executable `name`. */
export const getShimDirectory = (launcher: string, name: 'tmux' | 'herdr'): string =>
  join(dirname(launcher), 'shims', name);

export function prependTmuxShimPath(launcher: string, path = '/usr/local/bin:/usr/bin:/bin'): string {
  return [...new Set([getShimDirectory(launcher, 'tmux'), ...path.split(':')])].join(':');
}

const getTmuxSocketDirectory = (): string => resolve(process.env.TMUX_TMPDIR || '/tmp', `tmux-${process.getuid?.()}`);
// No path can exist under /dev/null, so a real tmux that inherits $TMUX cannot connect to the user's real tmux server.
const UNREACHABLE_PATH_PREFIX = '/dev/null/covey';

/** A tmux socket path only names a group of workspaces; no file is created. */
export function resolveTmuxSocket(path: string | undefined, name: string | undefined): string {
  const explicitPath = path ?? (name === undefined ? process.env.TMUX?.split(',')[0] : undefined);
  if (!explicitPath) return join(getTmuxSocketDirectory(), name ?? 'default');
  return explicitPath.startsWith(`${UNREACHABLE_PATH_PREFIX}/`)
    ? explicitPath.slice(UNREACHABLE_PATH_PREFIX.length)
    : resolve(explicitPath);
}

export function formatTmuxVariable(socket: string, pid: number, sessionNumber: number): string {
  return `${dirname(socket) === getTmuxSocketDirectory() ? UNREACHABLE_PATH_PREFIX : ''}${socket},${pid},${sessionNumber}`;
}
