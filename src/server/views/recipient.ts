/** Keeps text from reaching another program or dialog than the one that it was written for. */
import { getRecipientId } from '../../protocol/attention.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import { describePane } from '../session/describe.ts';
import type { Session } from '../session/session.ts';

export async function checkRecipient(session: Session, pane: Pane, expectedId: string): Promise<void> {
  await pane.foreground.refresh();
  if (pane.pty) pane.status.monitor.scan();
  if (getRecipientId(describePane(session, pane)) !== expectedId)
    throw new ApiError(
      'recipient_changed',
      'the pane now shows another program or dialog than the text was written for; nothing was sent',
    );
}
