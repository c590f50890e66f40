import { expect } from 'vitest';
import { startReconnectingSession } from '../support/recovery.ts';

export async function startTmuxFixture(options) {
  const session = await startReconnectingSession(options);
  const runTmux = (...args) => session.runCli(['tmux', ...args]);
  const runTmuxChecked = async (line, ...extraArgs) => {
    const { code, stdout, stderr } = await runTmux(...line.split(' '), ...extraArgs);
    expect(code, stderr).toBe(0);
    return stdout.trim();
  };
  const listLabels = async () => (await session.call('workspace.list')).workspaces.map(({ label }) => label);
  return { ...session, runTmux, runTmuxChecked, listLabels };
}
