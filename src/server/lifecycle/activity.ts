import type { MethodName } from '../../protocol/methods.ts';
import type { Handlers } from '../rpc/context.ts';
import type { FeatureContext } from '../services.ts';

/**
 * Requests that show that the session is in use if they change persisted state. Reports and notes are not listed,
 * because programs send them while they terminate. `LayoutSaver` detects input and opened or closed panes itself.
 */
const ACTIVITY_METHODS: MethodName[] = [
  'agent.focus',
  'agent.park',
  'agent.rename',
  'layout.arrange',
  'layout.preset',
  'layout.set_split_ratio',
  'pane.focus',
  'pane.focus_direction',
  'pane.guard',
  'pane.keep_open',
  'pane.mute',
  'pane.rename',
  'pane.resize',
  'pane.respawn',
  'pane.resume',
  'pane.stack',
  'pane.swap',
  'pane.unguard',
  'pane.zoom',
  'tab.focus',
  'tab.move',
  'tab.rename',
  'workspace.bind_keys',
  'workspace.focus',
  'workspace.move',
  'workspace.move_block',
  'workspace.rename',
];

export function withActivityTracking(handlers: Handlers<FeatureContext>): Handlers<FeatureContext> {
  const trackedHandlers = ACTIVITY_METHODS.map((name) => [
    name,
    (params: never, context: FeatureContext) => context.recovery.trackActivity(() => handlers[name](params, context)),
  ]);
  return { ...handlers, ...Object.fromEntries(trackedHandlers) };
}
