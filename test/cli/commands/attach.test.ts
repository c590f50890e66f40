import { expect, onTestFinished, test } from 'vitest';
import { openTerminal } from '../../support/terminal.ts';
import { createCliUser } from '../support.ts';

test('attaching starts a named session in the current directory; other clients attach read-only or to one pane', async () => {
  const { execCovey, env, home } = createCliUser();
  onTestFinished(() => execCovey('session stop work'));
  const primaryClient = openTerminal(['covey', 'session', 'attach', 'work'], { env, cwd: `${home}/bin` });
  await primaryClient.waitForText(/ \$\s/);
  primaryClient.type('echo "first-in-$(basename $PWD)"\r');
  await primaryClient.waitForText('first-in-bin');

  await execCovey('--session work agent start polly --kind claude');
  const singlePaneClient = openTerminal(['covey', 'agent', 'attach', 'polly', '--session', 'work'], { env });
  const readOnlyClient = openTerminal(['covey', '--session', 'work', '--read-only'], { env });
  await readOnlyClient.waitForText('first-in-bin');
  readOnlyClient.type('echo watcher\r');
  readOnlyClient.typePrefixed('d');
  expect(await readOnlyClient.exited).toBe(0);
  await execCovey('--session work agent prompt polly hello');
  await singlePaneClient.waitForText('answer: hello');
  expect(singlePaneClient.getText()).not.toContain('first-in-bin');
  const { stdout } = await execCovey('--session work pane read w1:p1');
  expect(stdout).toContain('first-in-bin');
  expect(stdout).not.toContain('watcher');
});
