/** Checks that need no server. */

import { spawnSync } from 'node:child_process';
import { statfsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { formatBytes, MEGABYTE } from '../../../base/numbers.ts';
import { getErrorMessage } from '../../../base/text.ts';
import { type Config, parseConfig } from '../../../config/options.ts';
import { Catalog } from '../../../detect/catalog.ts';
import { readManifestFiles } from '../../../host/agents/manifest-files.ts';
import { isDirectory, listDirectory, readTextIfPresent } from '../../../host/fs/files.ts';
import { getConfigPath, getStateDirectory, listSocketDirectories } from '../../../host/fs/paths.ts';
import { findExecutable } from '../../../host/process/spawn.ts';
import { loadNativePty } from '../../../host/pty/native.ts';
import { isServerRunning } from '../../../host/session/sessions.ts';
import { selectNotifier } from '../../../host/system/notifier.ts';
import { readPtyUsage } from '../../../host/system/resources.ts';
import { KERNEL } from '../../../host/system/traits.ts';
import { MINIMUM_NODE_MAJOR } from '../../../protocol/version.ts';
import { createNote, createOk, createProblem, type Finding } from './finding.ts';

const LOW_DISK_BYTES = 100 * MEGABYTE;

export function checkNode(): Finding {
  const runtimeMessage = `covey runs on Node ${process.versions.node} at ${process.execPath}`;
  const pathVersion = spawnSync('node', ['--version'], { encoding: 'utf8' }).stdout?.trim().slice(1);
  if (Number.parseInt(pathVersion, 10) >= MINIMUM_NODE_MAJOR) return createOk(runtimeMessage);
  const remedy = `outside a pane, covey needs Node ${MINIMUM_NODE_MAJOR} or later first on PATH`;
  return createNote(`${runtimeMessage}, but \`node\` on PATH is ${pathVersion || 'missing'}`, remedy);
}

export function checkNativeModule(): Finding {
  try {
    loadNativePty();
    return createOk(`node-pty loads under Node ${process.versions.node}`);
  } catch (error) {
    const [cause = '', remedy] = getErrorMessage(error).split('\n');
    return createProblem(cause, remedy);
  }
}

const readConfig = (): Config => parseConfig(getConfigPath(), readTextIfPresent(getConfigPath()) ?? '');

export function checkSettings(): Finding {
  readConfig();
  return createOk(
    readTextIfPresent(getConfigPath()) === undefined ? `defaults; there is no ${getConfigPath()}` : getConfigPath(),
  );
}

export function checkManifests(): Finding[] {
  const { manifests, problems } = new Catalog(readManifestFiles());
  const installedKinds = manifests
    .filter(({ command }) => findExecutable(command[0] ?? '', process.env.PATH))
    .map(({ id }) => id);
  return [
    createOk(`${manifests.length} kinds of agent; on PATH: ${installedKinds.join(', ') || 'none'}`),
    ...problems.map((message) => createProblem(message, 'see `covey manifest check`')),
  ];
}

export function checkNotifications(): Finding {
  const { env, platform } = process;
  const program = selectNotifier(env);
  const fallback = 'so only attached clients are alerted';
  if (!findExecutable(program, env.PATH)) return createNote(`${program} is missing, ${fallback}`, 'install libnotify');
  const hasDesktop = platform === 'darwin' || env.DBUS_SESSION_BUS_ADDRESS || env.DISPLAY || env.WAYLAND_DISPLAY;
  if (!hasDesktop) return createNote(`this login session has no desktop, ${fallback}`);
  if (program === 'osascript')
    return createNote(
      'macOS discards desktop notifications without an error unless Script Editor may show them',
      'install terminal-notifier, or allow Script Editor in System Settings > Notifications; then try `covey notification show hello`',
    );
  return createOk(`${program} is installed; try \`covey notification show hello\``);
}

export async function checkSockets(): Promise<Finding[]> {
  const paths = listSocketDirectories().flatMap((directory) =>
    listDirectory(directory).map((name) => join(directory, name)),
  );
  const sockets = paths.filter((path) => path.endsWith('.sock'));
  const listeningFlags = await Promise.all(sockets.map(isServerRunning));
  const remedy = 'starting that session replaces the socket, and `covey session delete` removes it';
  const staleFindings = sockets
    .filter((_, index) => !listeningFlags[index])
    .map((path) => createNote(`${path} is stale`, remedy));
  return staleFindings.length > 0 ? staleFindings : [createOk('no socket is stale')];
}

export function checkSystemLimits(): Finding[] {
  const { bavail, bsize } = statfsSync(isDirectory(getStateDirectory()) ? getStateDirectory() : homedir());
  const freeSpaceMessage = `${formatBytes(bavail * bsize)} free for ${getStateDirectory()}`;
  const diskFinding =
    bavail * bsize < LOW_DISK_BYTES
      ? createProblem(`only ${freeSpaceMessage}`, 'free some space')
      : createOk(freeSpaceMessage);
  const ptyUsage = readPtyUsage();
  if (!ptyUsage) return [diskFinding];
  const usageMessage = `${ptyUsage.used} of the system's ${ptyUsage.limit} PTYs are in use`;
  return [
    diskFinding,
    ptyUsage.used > 0.8 * ptyUsage.limit
      ? createProblem(usageMessage, `raise ${KERNEL.ptyLimitSetting}`)
      : createOk(usageMessage),
  ];
}
