/** What systemd does to a user's processes when they log out. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { readTextIfPresent } from '../fs/files.ts';

export interface LogoutPolicy {
  /** logind's KillUserProcesses. */
  killsUserProcesses: boolean;
  /** Whether lingering is enabled: the user's systemd instance keeps running after the last logout. */
  lingers: boolean;
}

/**
 * The cgroup of a process: a login session, a terminal window or similar unit, a covey unit, or one outside the user's
 * slice.
 */
export type CgroupKind = 'login' | 'window' | 'own' | 'outside';

const SYSTEMD_TIMEOUT_MS = 2000;

export function parseCgroupKind(cgroups: string): CgroupKind {
  const path = /^\d+:(?:name=systemd)?:(\/user\.slice\/.*)$/m.exec(cgroups)?.[1] ?? '';
  if (/\/session-[^/]+\.scope/.test(path)) return 'login';
  if (!/\/user@\d+\.service\//.test(path)) return 'outside';
  return /\/covey[^/]*\.(service|scope)$/.test(path) ? 'own' : 'window';
}

export const readCgroupKind = (pid: number): CgroupKind =>
  parseCgroupKind(readTextIfPresent(`/proc/${pid}/cgroup`) ?? '');

/** Returns undefined if logind is unavailable. */
export function readLogoutPolicy(): LogoutPolicy | undefined {
  if (!existsSync('/run/systemd/system')) return undefined;
  const logind = ['org.freedesktop.login1', '/org/freedesktop/login1', 'org.freedesktop.login1.Manager'];
  const { status, stdout } = spawnSync('busctl', ['get-property', ...logind, 'KillUserProcesses'], {
    timeout: SYSTEMD_TIMEOUT_MS,
  });
  if (status !== 0) return undefined;
  return {
    killsUserProcesses: stdout.includes('true'),
    lingers: existsSync(`/var/lib/systemd/linger/${userInfo().username}`),
  };
}

/**
 * A login session that logind does not kill is the safest cgroup: it also keeps the user's systemd instance running.
 */
export function needsDedicatedScope(cgroupKind: CgroupKind, getPolicy: () => LogoutPolicy | undefined): boolean {
  return cgroupKind === 'window' || (cgroupKind === 'login' && getPolicy()?.killsUserProcesses === true);
}

export function isKilledAtLogout(cgroupKind: CgroupKind, { killsUserProcesses, lingers }: LogoutPolicy): boolean {
  return { login: killsUserProcesses, window: true, own: !lingers, outside: false }[cgroupKind];
}

export function buildSystemdRunCommand(session: string, argv: string[]): string[] {
  const unit = `--unit=covey-${session}-${process.pid}.scope`;
  const scopeArgs = ['--user', '--scope', '--quiet', '--collect'];
  // By default, one process killed for lack of memory stops the whole scope. An older systemd rejects the property.
  const oomArgs = ['--property=OOMPolicy=continue'];
  const probe = spawnSync('systemd-run', [...scopeArgs, ...oomArgs, '--', 'true'], { timeout: SYSTEMD_TIMEOUT_MS });
  return ['systemd-run', ...scopeArgs, ...(probe.status === 0 ? oomArgs : []), unit, '--', ...argv];
}
