/** The features' long-lived objects, which only features and `boot.ts` may use. */

import type { Alerts } from './alerts/alerts.ts';
import type { Push } from './alerts/push/push.ts';
import type { WebPush } from './alerts/push/web-push.ts';
import type { Conversations } from './conversation/pane-conversation.ts';
import type { EventWaits } from './events/event-waits.ts';
import type { Recovery } from './lifecycle/recovery.ts';
import type { Plugins } from './plugins/plugins.ts';
import type { Context, Handlers } from './rpc/context.ts';
import type { Session } from './session/session.ts';
import type { Viewers } from './views/viewers.ts';

export interface Services {
  session: Session;
  viewers: Viewers;
  alerts: Alerts;
  conversations: Conversations;
  plugins: Plugins;
  push: Push;
  webPush: WebPush;
  eventWaits: EventWaits;
  recovery: Recovery;
  stop(): void;
  /** Logs an internal error. */
  reportInternalError(error: unknown): void;
}

export type FeatureContext = Context & Services;
export type FeatureHandlers = Partial<Handlers<FeatureContext>>;
