/** A test with real agents is never skipped: a missing prerequisite fails it with a message that names the cause. */
import { spawnSync } from 'node:child_process';
import { findExecutable } from '../../src/host/process/spawn.ts';

const userNamespaceFlags = process.getuid() === 0 ? [] : ['--map-root-user'];
/** A command prefix that enters a network namespace with only the loopback interface. */
export const LOOPBACK_ONLY = [
  'unshare',
  ...userNamespaceFlags,
  '--net',
  'sh',
  '-c',
  'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"',
  'sh',
];

export function requirePrograms(names, searchPath = process.env.PATH) {
  const missingNames = names.filter((name) => !findExecutable(name, searchPath));
  if (missingNames.length > 0) {
    throw new Error(`required programs not found: ${missingNames.join(', ')}; .ci/run lists the Debian packages`);
  }
}

export function requireLabPrerequisites() {
  if (process.platform !== 'linux') throw new Error(`the agent lab requires Linux, not ${process.platform}`);
  requirePrograms(['unshare', 'setsid', 'ip', 'ps', 'git', 'npm'], `${process.env.PATH}:/usr/sbin:/sbin`);
  const [program, ...args] = [...LOOPBACK_ONLY, 'true'];
  const { status, stderr } = spawnSync(program, args, { encoding: 'utf8' });
  if (status !== 0) {
    throw new Error(`the agent lab requires root or unprivileged user namespaces for "unshare --net": ${stderr}`);
  }
}
