import { expect, test } from 'vitest';
import { attachClient } from '../support/terminal.ts';
import { startLabSession } from './lab.ts';

const KINDS = ['claude', 'codex'];

test.each(KINDS)('Shift+Enter inserts a newline in %s, in both terminal encodings', async (kind) => {
  const session = await startLabSession({ [kind]: [] });
  await session.call('agent.start', { name: 'worker', kind, cwd: session.project, timeout_ms: 120_000 });
  const terminal = await attachClient({ env: session.env, cols: 70 });
  for (const [keys, expectedPattern] of [
    ['alpha', /alpha/],
    ['\x1b[13;2ubeta', /alpha *\n +beta/],
    ['\x1b[27;2;13~gamma', /alpha *\n +beta *\n +gamma/],
  ] as const) {
    terminal.type(keys);
    await terminal.waitForText(expectedPattern);
  }
  expect((await session.call('agent.get', { target: 'worker' })).agent).toMatchObject({ state: 'idle', turn: 0 });
});
