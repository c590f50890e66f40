/** Reads the system's memory, open file and PTY limits. */
import { execFileSync, spawnSync } from 'node:child_process';
import { freemem, totalmem } from 'node:os';
import { dirname, join } from 'node:path';
import { listDirectory, readHead, readTextIfPresent } from '../fs/files.ts';
import { KERNEL } from './traits.ts';

export interface MemoryInfo {
  total_bytes: number;
  available_bytes: number;
}

const CGROUP_VERSIONS = [
  {
    membershipPattern: /^0::(.*)/m,
    mount: '',
    limitFiles: ['memory.max', 'memory.high'],
    usageFile: 'memory.current',
    prefix: '',
  },
  {
    membershipPattern: /^\d+:memory:(.*)/m,
    mount: 'memory',
    limitFiles: ['memory.limit_in_bytes'],
    usageFile: 'memory.usage_in_bytes',
    prefix: 'total_',
  },
];

const readSystemFile = (path: string): string => readHead(path, 8192);
const listPathAndAncestors = (path: string): string[] =>
  path === '/' ? [path] : [path, ...listPathAndAncestors(dirname(path))];

/** Node's own value counts the page cache as used, so a container that has read many files would always appear full. */
export function readCgroupMemory(
  membership = readSystemFile('/proc/self/cgroup'),
  root = '/sys/fs/cgroup',
): MemoryInfo[] {
  return CGROUP_VERSIONS.flatMap(({ membershipPattern, mount, limitFiles, usageFile, prefix }) => {
    const group = membershipPattern.exec(membership)?.[1];
    return (group ? listPathAndAncestors(join('/', group)) : []).flatMap((path) => {
      const readCgroupFile = (name: string): string => readSystemFile(join(root, mount, path, name));
      const limit = Math.min(...limitFiles.map((name) => Number(readCgroupFile(name)) || Infinity));
      if (limit === Infinity) return [];
      const cacheMatches = readCgroupFile('memory.stat').matchAll(
        new RegExp(`^${prefix}(?:(?:in)?active_file|slab_reclaimable) (\\d+)`, 'gm'),
      );
      const cachedBytes = [...cacheMatches].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
      return [
        { total_bytes: limit, available_bytes: Math.max(0, limit - Number(readCgroupFile(usageFile)) + cachedBytes) },
      ];
    });
  });
}

/**
 * macOS keeps few pages free, so this uses kern.memorystatus_level, the percentage behind its memory pressure
 * indicator.
 */
const readMacAvailableMemory = (): number =>
  (totalmem() * Number(execFileSync('/usr/sbin/sysctl', ['-n', 'kern.memorystatus_level']).toString())) / 100;

export function readMachineMemory(): MemoryInfo {
  const physicalMemory = {
    total_bytes: totalmem(),
    available_bytes: process.platform === 'darwin' ? readMacAvailableMemory() : freemem(),
  };
  const getMinimum = (key: keyof MemoryInfo): number => Math.min(...memorySources.map((memory) => memory[key]));
  const memorySources = [physicalMemory, ...readCgroupMemory()];
  return { total_bytes: getMinimum('total_bytes'), available_bytes: getMinimum('available_bytes') };
}

function readNumberFromFile(path: string, pattern = /(\d+)/): number | undefined {
  const digits = pattern.exec(readTextIfPresent(path) ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export const readOpenFilesLimit = (): number | undefined =>
  readNumberFromFile('/proc/self/limits', /^Max open files\s+(\d+)/m);

/** devfs has one `ttysNNN` node for each allocated PTY. */
function readMacPtyUsage(): { used: number; limit: number } | undefined {
  const limit = Number(spawnSync('/usr/sbin/sysctl', ['-n', KERNEL.ptyLimitSetting], { encoding: 'utf8' }).stdout);
  return limit ? { used: listDirectory('/dev').filter((name) => /^ttys\d{3}$/.test(name)).length, limit } : undefined;
}

export function readPtyUsage(): { used: number; limit: number } | undefined {
  if (process.platform === 'darwin') return readMacPtyUsage();
  const [used, limit] = [readNumberFromFile('/proc/sys/kernel/pty/nr'), readNumberFromFile('/proc/sys/kernel/pty/max')];
  return used === undefined || limit === undefined ? undefined : { used, limit };
}
