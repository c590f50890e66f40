import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startLabSession } from './lab.ts';

const DELEGATE_SCRIPT = `#!/bin/sh
set -e
covey agent start coder --kind codex --timeout 120000 --prompt 'think 1 then say from-codex' >/dev/null
covey agent start checker --kind claude --timeout 120000 >/dev/null
covey agent prompt checker 'think 1 then say from-claude' >/dev/null
for name in coder checker; do
  covey agent wait $name >/dev/null
  covey agent read $name --source turn
done | tee answers
`;

test('Claude Code spawns Codex and Claude Code, prompts both and collects the answers', async () => {
  const { call, project, writeFile, readScreen } = await startLabSession({ claude: [], codex: [] });
  writeFile('project/delegate', DELEGATE_SCRIPT, 0o755);
  const { agent } = await call('agent.start', { name: 'lead', kind: 'claude', cwd: project, timeout_ms: 120_000 });
  await call('agent.prompt', { target: 'lead', text: 'run ./delegate then say collected', wait: {} });
  await call('agent.answer', { target: 'lead', choice: '1' });
  await call('agent.wait', { target: 'lead', until: ['done'] });
  expect(readFileSync(`${project}/answers`, 'utf8').match(/from-\w+/g), await readScreen(agent.pane_id)).toEqual([
    'from-codex',
    'from-claude',
  ]);
  expect((await call('agent.list')).agents.map(({ name, agent }) => `${name} ${agent}`).sort()).toEqual([
    'checker claude',
    'coder codex',
    'lead claude',
  ]);
  expect((await call('pane.current')).pane.pane_id).toBe(agent.pane_id);
});
