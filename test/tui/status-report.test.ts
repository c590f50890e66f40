import { expect, test } from 'vitest';
import { COVEY, startSession } from '../support/session.ts';

test('a nested covey reports its most urgent status to the outer covey', async () => {
  const [outer, inner] = await Promise.all([startSession(), startSession()]);
  const [firstPane, secondPane] = [await inner.createPane(), await inner.createPane()];
  const reportState = (pane_id, fields) =>
    inner.call('pane.send_input', { pane_id, text: `printf '\\033]7501;app=job:${fields}\\a'; cat`, keys: ['enter'] });
  const pane_id = await outer.createPane();
  const text = `env -i HOME=${inner.home} PATH="$PATH" TERM=$TERM COVEY_SOCKET=${inner.socket} ${COVEY}`;
  await outer.call('pane.send_input', { pane_id, text, keys: ['enter'] });
  await reportState(firstPane, 'state=working');
  await expect.poll(() => outer.getPane(pane_id)).toMatchObject({ state: 'working' });
  await reportState(secondPane, 'state=blocked:kind=question');
  await expect.poll(() => outer.getPane(pane_id)).toMatchObject({ state: 'blocked', reason: 'question' });
});
