/**
 * The name that separates machines that share a home directory: the host name, or the previous one after a rename.
 * Symlinks in one directory map a boot, or a new host name, to that name.
 */
import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { listDirectory, readHead } from './files.ts';

export const getRunDirectory = (): string => join(homedir(), '.local/state/covey/run');
const getLinkDirectory = (): string => join(getRunDirectory(), '.hosts');
const getHostName = (): string => hostname().replaceAll('/', '_');

function readLink(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

const readName = (linkName: string): string | undefined => readLink(join(getLinkDirectory(), linkName));
const readBootId = (): string => readHead('/proc/sys/kernel/random/boot_id', 36);

/** Containers share the boot id and reuse namespace numbers, so the start time of process 1 is included. */
function getBootLinkName(): string {
  const initStartTicks = readHead('/proc/1/stat', 1024).split(') ').at(-1)?.split(' ')[19];
  return `boot.${readBootId()}.${readLink('/proc/self/ns/uts')}.${initStartTicks}`;
}

let cached: { home: string; name: string } | undefined;

/** On macOS the host name changes with the network, so it is not used. */
export function getMachineName(): string {
  if (process.platform === 'darwin') return 'mac';
  if (cached?.home !== homedir()) {
    const name = readName(getBootLinkName()) ?? readName(`name.${getHostName()}`) ?? getHostName();
    cached = { home: homedir(), name };
  }
  return cached.name;
}

/** Keeps the current machine name valid for the rest of this boot and, if the host was renamed, for later boots. */
export function recordMachineName(): void {
  const [name, bootId] = [getMachineName(), readBootId()];
  if (!bootId) return;
  const isRenamed = name !== getHostName() && !existsSync(join(getRunDirectory(), getHostName()));
  try {
    mkdirSync(getLinkDirectory(), { recursive: true, mode: 0o700 });
    for (const linkName of listDirectory(getLinkDirectory())) {
      if (linkName.startsWith('boot.') && !linkName.includes(bootId) && readName(linkName) === name)
        rmSync(join(getLinkDirectory(), linkName), { force: true });
    }
    for (const linkName of [getBootLinkName(), ...(isRenamed ? [`name.${getHostName()}`] : [])])
      if (!readName(linkName)) symlinkSync(name, join(getLinkDirectory(), linkName));
  } catch {
    // Another server has created the link, or HOME is read-only and contains no socket.
  }
}
