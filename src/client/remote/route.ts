/** Builds the command that starts a shell on a remote host. */
import { SSH_DESTINATION } from '../../protocol/bridge.ts';
import { ApiError } from '../../protocol/errors.ts';

export interface Route {
  name: string;
  /** The ssh destination; defaults to `name`. */
  ssh?: string | undefined;
  /** A shell command to run instead of ssh. */
  via?: string | undefined;
  session?: string | undefined;
}

export interface DialOptions {
  /** Whether ssh may prompt on the terminal for a password or a host key confirmation. */
  mayPrompt?: boolean;
  /** Bypasses a shared ssh connection (ControlPath), which may be the connection that failed. */
  bypassSharedConnection?: boolean;
}

/** The remote command is only `sh`, which needs no quoting in any login shell, however many times it is parsed. */
export function buildShellCommand(
  { name, ssh = name, via }: Route,
  { mayPrompt, bypassSharedConnection }: DialOptions,
): [string, ...string[]] {
  if (via !== undefined) return ['/bin/sh', '-c', `${via.trim()} sh`];
  if (!SSH_DESTINATION.test(ssh)) {
    throw new ApiError(
      'invalid_host',
      `"${ssh}" is not a valid ssh destination`,
      'give HOST, USER@HOST or ssh://USER@HOST:PORT',
    );
  }
  const options = ['RemoteCommand=none', !mayPrompt && 'BatchMode=yes', bypassSharedConnection && 'ControlPath=none'];
  return ['ssh', '-T', '-C', ...options.flatMap((option) => (option ? ['-o', option] : [])), '--', ssh, 'sh'];
}
