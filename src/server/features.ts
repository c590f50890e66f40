/** Assembles the server from its features. */

import { agentsFeature } from './agents/feature.ts';
import { agentHandlers } from './agents/handlers.ts';
import { integrationHandlers } from './agents/integration-handlers.ts';
import { reportHandlers } from './agents/report-handlers.ts';
import { alertsFeature } from './alerts/formats.ts';
import { alertHandlers } from './alerts/handlers.ts';
import { forecastFeature } from './checkpoints/forecast-publisher.ts';
import { checkpointHandlers } from './checkpoints/handlers.ts';
import { conversationFeature } from './conversation/feature.ts';
import { conversationHandlers } from './conversation/handlers.ts';
import { eventHandlers } from './events/handlers.ts';
import { guardFeature } from './guard/feature.ts';
import { guardHandlers } from './guard/handlers.ts';
import { layoutHandlers } from './layout/geometry-handlers.ts';
import { lowLevelLayoutHandlers } from './layout/low-level-handlers.ts';
import { paneLayoutHandlers } from './layout/pane-handlers.ts';
import { tabHandlers } from './layout/tab-handlers.ts';
import { layoutTreeHandlers } from './layout/tree-handlers.ts';
import { workspaceHandlers } from './layout/workspace-handlers.ts';
import { generationHandlers } from './lifecycle/generations.ts';
import { lifecycleHandlers } from './lifecycle/handlers.ts';
import { notesFeature } from './notes/feature.ts';
import { noteHandlers } from './notes/handlers.ts';
import { paneHandlers } from './pane/handlers.ts';
import { paneIoHandlers } from './pane/io-handlers.ts';
import { paneTextHandlers } from './pane-text/handlers.ts';
import { pluginHandlers } from './plugins/handlers.ts';
import { profilesFeature } from './profiles/profiles.ts';
import { resourcesFeature } from './resources/feature.ts';
import { resourceHandlers } from './resources/handlers.ts';
import { resumeFeature } from './resume/feature.ts';
import { resumeHandlers } from './resume/handlers.ts';
import { interruptedTurnFeature } from './resume/interrupted-turn.ts';
import { reviewHandlers } from './review/handlers.ts';
import type { Handlers } from './rpc/context.ts';
import type { FeatureContext } from './services.ts';
import type { Feature } from './session/feature.ts';
import { sessionHandlers } from './session/handlers.ts';
import { CORE_FIELDS } from './session/persisted-fields.ts';
import { taskHandlers } from './tasks/handlers.ts';
import { viewHandlers } from './views/handlers.ts';
import { loginHandlers } from './views/login.ts';
import { marksFeature } from './views/marks.ts';
import { sizingFeature } from './views/sizing.ts';
import { synchronizeFeature, synchronizeHandlers } from './views/synchronize.ts';
import { uploadHandlers } from './views/uploads.ts';
import { webLinkFeature } from './views/web-link.ts';
import { workspaceKeyHandlers, workspaceKeysFeature } from './workspace-keys/handlers.ts';
import { worktreesFeature } from './worktrees/feature.ts';
import { worktreeHandlers } from './worktrees/handlers.ts';
import { landingHandlers } from './worktrees/landing-handlers.ts';

/** Input policies are consulted in this order, so a guard takes precedence. */
export const FEATURES: readonly Feature[] = [
  { fields: CORE_FIELDS },
  guardFeature,
  resumeFeature,
  conversationFeature,
  agentsFeature,
  notesFeature,
  profilesFeature,
  resourcesFeature,
  worktreesFeature,
  forecastFeature,
  workspaceKeysFeature,
  alertsFeature,
  sizingFeature,
  webLinkFeature,
  marksFeature,
  synchronizeFeature,
  interruptedTurnFeature,
];

/** A method without a handler fails to compile here. */
export const HANDLERS: Handlers<FeatureContext> = {
  ...agentHandlers,
  ...reportHandlers,
  ...integrationHandlers,
  ...conversationHandlers,
  ...alertHandlers,
  ...eventHandlers,
  ...guardHandlers,
  ...layoutHandlers,
  ...paneLayoutHandlers,
  ...tabHandlers,
  ...layoutTreeHandlers,
  ...lowLevelLayoutHandlers,
  ...workspaceHandlers,
  ...lifecycleHandlers,
  ...generationHandlers,
  ...noteHandlers,
  ...paneHandlers,
  ...paneIoHandlers,
  ...paneTextHandlers,
  ...pluginHandlers,
  ...resourceHandlers,
  ...resumeHandlers,
  ...sessionHandlers,
  ...viewHandlers,
  ...loginHandlers,
  ...uploadHandlers,
  ...synchronizeHandlers,
  ...workspaceKeyHandlers,
  ...worktreeHandlers,
  ...landingHandlers,
  ...taskHandlers,
  ...checkpointHandlers,
  ...reviewHandlers,
};
