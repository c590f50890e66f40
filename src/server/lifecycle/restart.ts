/** Transfers the session to another build through the holder. */

import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Scope } from '../../base/scope.ts';
import { toSingleLine } from '../../base/text.ts';
import { runProcess } from '../../host/process/run.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import type { FeatureContext } from '../services.ts';
import { sleep, waitUntil } from '../session/waiting.ts';

const SMOKE_TEST_TIMEOUT_MS = 120_000;
const INPUT_DRAIN_TIMEOUT_MS = 10_000;
const INPUT_POLL_INTERVAL_MS = 20;
const SEQUENCE_END_TIMEOUT_MS = 500;

const createRestartError = (reason: string): ApiError =>
  new ApiError('restart_failed', reason, 'the running server and its panes are unchanged');

/** Checks that the build can start a separate server and open a pane, isolated from the user's settings and state. */
async function smokeTestBuild(coveyArgv: string[]): Promise<void> {
  const scratchDirectory = mkdtempSync('/tmp/covey-trial-');
  const env = {
    ...process.env,
    XDG_STATE_HOME: scratchDirectory,
    XDG_CONFIG_HOME: scratchDirectory,
    XDG_RUNTIME_DIR: '',
  };
  const runAndGetError = async (...args: string[]): Promise<string | undefined> => {
    const argv = [...coveyArgv, '--socket', join(scratchDirectory, 'socket'), ...args];
    const { exitCode, error, stderr } = await runProcess(argv, { env, cwd: '/', timeoutMs: SMOKE_TEST_TIMEOUT_MS });
    return exitCode === 0 ? undefined : toSingleLine(stderr || error || `exit code ${exitCode}`, 600);
  };
  const errorMessage = await runAndGetError('workspace', 'create', '--cwd', '/', '--', '/bin/cat');
  await runAndGetError('server', 'stop');
  rmSync(scratchDirectory, { recursive: true, force: true });
  if (errorMessage) throw createRestartError(`the new build does not start: ${errorMessage}`);
}

/** A saved screen cannot contain a partial escape sequence or character, so the PTY is paused at a boundary. */
function stopReading(pane: Pane, scope: Scope): Promise<boolean> {
  scope.add(() => pane.pty?.resume());
  const tryPausePty = (): boolean => {
    if (pane.emulator.inSequence) return false;
    pane.pty?.pause();
    return true;
  };
  return waitUntil(pane.clock, scope, [pane.output], tryPausePty, SEQUENCE_END_TIMEOUT_MS);
}

/** `coveyArgv` is the command that runs the new build. This process exits after the reply has been sent. */
export async function restartServer(
  { session, recovery, scope, runAfterReply }: FeatureContext,
  coveyArgv: string[],
): Promise<void> {
  const { clock, panes, address } = session;
  await smokeTestBuild(coveyArgv);
  const hasPendingWrites = (): boolean => [...panes.values()].some(({ input }) => input.writes.length > 0);
  for (const deadlineMs = clock.now() + INPUT_DRAIN_TIMEOUT_MS; hasPendingWrites() && clock.now() < deadlineMs;) {
    await sleep(clock, scope, INPUT_POLL_INTERVAL_MS);
  }
  await Promise.all([...panes.values(), ...session.popups.values()].map((pane) => stopReading(pane, scope)));
  if (!recovery.prepareRestart([...coveyArgv, 'server', '--socket', address.socket])) {
    throw createRestartError(recovery.runtime.problems.messages.join('; '));
  }
  runAfterReply(() => recovery.exitForRestart());
}
