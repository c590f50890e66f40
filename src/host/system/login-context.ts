import { runProcess } from '../process/run.ts';
import { findSystemProgram } from '../process/spawn.ts';

const LAUNCHCTL_TIMEOUT_MS = 2000;

/**
 * On macOS, a process that outlives its login keeps that login's Mach bootstrap namespace, in which it and its children
 * reach no system service.
 */
export async function hasLostLoginContext(): Promise<boolean> {
  const launchctl = process.platform === 'darwin' && findSystemProgram('launchctl');
  if (!launchctl) return false;
  const { stdout, stderr } = await runProcess([launchctl, 'managername'], {
    cwd: '/',
    timeoutMs: LAUNCHCTL_TIMEOUT_MS,
  });
  return (stdout + stderr).includes('Could not get manager name');
}
