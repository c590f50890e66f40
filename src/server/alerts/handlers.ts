import { toSingleLine } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import { OK } from '../rpc/context.ts';
import type { FeatureHandlers } from '../services.ts';
import { TEST_CONTENT } from './push/push.ts';

export const alertHandlers = {
  'notification.show': async (params, { session, alerts, caller }) => {
    const title = toSingleLine(params.title, 80);
    if (!title) throw new ApiError('invalid_params', 'title: is blank');
    const pane = session.panes.get(session.topology.findPane(caller ?? '')?.terminalId ?? '');
    const sound = params.sound && params.sound !== 'none';
    const shown = await alerts.raise({
      kind: 'message',
      title,
      body: toSingleLine(params.body ?? '', 240),
      pane,
      sound,
    });
    const failureReason = session.settings.config.notifications.enabled ? 'no_foreground_client' : 'disabled';
    return { type: 'notification_show', shown, reason: shown ? 'shown' : failureReason };
  },

  'notification.test': async (_, { push, webPush }) => ({
    type: 'notification_test',
    channels: [...(await push.testAllChannels()), ...(await webPush.testSubscriptions(TEST_CONTENT))],
  }),
  'web_push.get_key': (_, { webPush }) => ({
    type: 'web_push_key',
    public_key: webPush.subscriptions.getKeys().publicKey,
  }),
  'web_push.subscribe': (subscription, { webPush }) => {
    webPush.subscriptions.add(subscription);
    return OK;
  },
} satisfies FeatureHandlers;
