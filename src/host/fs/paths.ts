/** Paths of covey's configuration, state and sockets. */
import { lstatSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { getMachineName, getRunDirectory } from './machine-name.ts';

/** The directory that contains the bundles and the built-in manifests. */
export let buildDirectory: string = __dirname;

/** The server switches to a copy of its build directory, which a reinstall does not modify. */
export function setBuildDirectory(directory: string): void {
  buildDirectory = directory;
}

// sun_path is 104 bytes on macOS and 108 on Linux, including the NUL terminator.
export const MAX_SOCKET_PATH_BYTES = 103;

function getXdgDirectory(variable: string, fallback: string, name = 'covey'): string {
  const configuredPath = process.env[variable];
  return join(configuredPath && isAbsolute(configuredPath) ? configuredPath : join(homedir(), fallback), name);
}

export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir());

export const getConfigDirectory = (): string => getXdgDirectory('XDG_CONFIG_HOME', '.config');
export const getConfigPath = (): string => join(getConfigDirectory(), 'config.toml');
/** The value of `HERDR_CONFIG_PATH` in panes and plugins. */
export const getHerdrConfigPath = (): string => join(getConfigDirectory(), 'herdr', 'config.toml');
export const getHerdrDefaultConfigPath = (): string =>
  join(getXdgDirectory('XDG_CONFIG_HOME', '.config', 'herdr'), 'config.toml');
export const getPluginRegistryPath = (): string => join(getConfigDirectory(), 'plugins.json');
export const getManifestDirectory = (): string => join(getConfigDirectory(), 'manifests');
export const getStateDirectory = (): string => getXdgDirectory('XDG_STATE_HOME', '.local/state');

// Loaded on demand: node:crypto would add milliseconds to every command.
const computeShortHash = (text: string): string =>
  process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex').slice(0, 10);

export const getSessionsDirectory = (): string => join(getStateDirectory(), 'sessions', getMachineName());
export const getSessionDirectory = (session: string): string => join(getSessionsDirectory(), session);

// The socket directories depend only on HOME, so that cron, ssh and a login shell all find the same server.
const getHomeSocketDirectory = (): string => join(getRunDirectory(), getMachineName());
const getTmpSocketDirectory = (): string =>
  `/tmp/covey-${process.getuid?.()}-${computeShortHash(getHomeSocketDirectory())}`;
export const listSocketDirectories = (): string[] => [getHomeSocketDirectory(), getTmpSocketDirectory()];

export function getSocketPath(session: string): string {
  const homeSocketPath = join(getHomeSocketDirectory(), `${session}.sock`);
  if (process.platform !== 'darwin' && Buffer.byteLength(homeSocketPath) <= MAX_SOCKET_PATH_BYTES)
    return homeSocketPath;
  // Any user can create a directory in /tmp, so verify its owner and mode before using a socket in it.
  return join(ensurePrivateDirectory(getTmpSocketDirectory()), `${session}.sock`);
}

/** Returns the path of the symlink to the ssh agent socket of the most recently attached client. */
export const getSshAgentPath = (session: string): string => getSocketPath(session).replace(/\.sock$/, '.ssh');

/** Returns the session name for `socket`. For a custom socket, the name is derived from a hash of its path. */
export function getSessionName(socket: string): string {
  const directory = dirname(socket);
  const isStandardSocket =
    socket.endsWith('.sock') && (directory === getHomeSocketDirectory() || directory === getTmpSocketDirectory());
  return isStandardSocket ? basename(socket, '.sock') : `socket-${computeShortHash(socket)}`;
}

export function ensurePrivateDirectory(directory: string): string {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const stats = lstatSync(directory);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077) {
    throw new Error(`${directory} must be a directory owned by the current user with mode 0700`);
  }
  return directory;
}
