/** The method table. Validation, commands, help, completions, the schema, the reference and MCP tools derive from it. */

import type * as z from 'zod';
import { agentMethods } from './methods/agent.ts';
import { conversationMethods } from './methods/conversation.ts';
import { eventMethods } from './methods/events.ts';
import { guardMethods } from './methods/guard.ts';
import { integrationMethods } from './methods/integration.ts';
import { landingMethods } from './methods/landing.ts';
import { layoutMethods } from './methods/layout.ts';
import { lifecycleMethods } from './methods/lifecycle.ts';
import { lowLevelMethods } from './methods/low-level.ts';
import { noteMethods } from './methods/notes.ts';
import { paneMethods } from './methods/pane.ts';
import { paneIoMethods } from './methods/pane-io.ts';
import { paneTextMethods } from './methods/pane-text.ts';
import { pluginMethods } from './methods/plugin.ts';
import { reportMethods } from './methods/reports.ts';
import { resourceMethods } from './methods/resources.ts';
import { reviewMethods } from './methods/review.ts';
import { serverMethods } from './methods/server.ts';
import { tabMethods } from './methods/tab.ts';
import { taskMethods } from './methods/task.ts';
import { viewMethods } from './methods/view.ts';
import { webPushMethods } from './methods/web-push.ts';
import { workspaceMethods } from './methods/workspace.ts';
import { workspaceKeyMethods } from './methods/workspace-keys.ts';
import { worktreeMethods } from './methods/worktree.ts';

export const methods = {
  ...workspaceMethods,
  ...workspaceKeyMethods,
  ...tabMethods,
  ...paneMethods,
  ...paneIoMethods,
  ...paneTextMethods,
  ...guardMethods,
  ...layoutMethods,
  ...lowLevelMethods,
  ...noteMethods,
  ...agentMethods,
  ...conversationMethods,
  ...webPushMethods,
  ...worktreeMethods,
  ...landingMethods,
  ...taskMethods,
  ...reviewMethods,
  ...resourceMethods,
  ...reportMethods,
  ...integrationMethods,
  ...eventMethods,
  ...pluginMethods,
  ...serverMethods,
  ...lifecycleMethods,
  ...viewMethods,
};

export type MethodName = keyof typeof methods;
export type Params<Name extends MethodName> = z.input<(typeof methods)[Name]['params']>;
export type ParsedParams<Name extends MethodName> = z.output<(typeof methods)[Name]['params']>;
export type Result<Name extends MethodName> = z.output<(typeof methods)[Name]['result']>;
