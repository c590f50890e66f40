import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getErrorCode, startSession } from '../../support/session.ts';

test("an agent with the user's own login is refused or reported in a profile, unless shared_logins lists it", async () => {
  const config = '[[profile]]\nname = "work"\nshared_logins = ["devin"]';
  const { call, createPane, waitForText, home } = await startSession({ config });
  const pane_id = await createPane({ profile: 'work' });
  for (const params of [{ kind: 'maki' }, { kind: 'maki', pane_id }, { argv: ['/opt/maki'] }])
    expect(await getErrorCode(call('agent.start', { name: 'a', ...params }))).toBe('login_not_separated');

  const text = 'echo $(basename -a "$CLINE_DIR" "$GROK_HOME" "$MASTRA_APP_DATA_DIR" "$PI_CODING_AGENT_DIR")';
  await call('pane.send_input', { pane_id, text, keys: ['enter'] });
  await waitForText(pane_id, 'cline grok mastracode pi');

  await call('pane.report_agent', { pane_id, source: 'test', agent: 'maki', state: 'idle' });
  await expect
    .poll(() => readFileSync(`${home}/notifications`, 'utf8'), { timeout: 10_000 })
    .toContain('maki uses your own login');

  const otherPaneId = await createPane({ profile: 'work' });
  expect((await call('agent.start', { name: 'b', kind: 'devin', pane_id: otherPaneId })).type).toBe('agent_started');
});
