import { text } from 'node:stream/consumers';
import type { CommandHooks } from '../../../detect/manifest/host-schema.ts';
import { BUILT_IN_INTEGRATIONS } from '../../../host/agents/built-in-manifests.precomputed.ts';
import { mayUserManifestSet } from '../../../host/agents/manifest-files.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { findEventPane } from './event-pane.ts';

/** Loads the manifest parser only if one of the user's manifests may define an `integration`. */
async function findCommandHooks(kind: string): Promise<CommandHooks | undefined> {
  const needsParser = mayUserManifestSet('integration');
  const manifests = needsParser
    ? (await import('../manifest/load-catalog.ts')).loadCatalog().manifests
    : BUILT_IN_INTEGRATIONS;
  const integration = manifests.find(({ id }) => id === kind)?.integration;
  return integration && 'events' in integration ? integration : undefined;
}

/** Run by an installed hook. Converts the agent's JSON on standard input into a report. */
export async function run(invocation: Invocation<{ kind: string; event: string; at?: string }>): Promise<void> {
  const { kind, event, at: timestampNs = '' } = invocation.values;
  const hooks = await findCommandHooks(kind);
  const eventMapping = hooks?.events[event];
  if (!eventMapping) throw createUsageError('this is run by the hooks that `integration install` adds');
  const input: Record<string, string | undefined> = JSON.parse(await text(process.stdin));
  const agent_session_id = hooks.id_keys.map((key) => input[key]).find((value) => typeof value === 'string');
  const pane_id = hooks.runs_in_daemon
    ? await findEventPane(invocation, kind, { ...input, session_id: agent_session_id })
    : invocation.server.caller;
  if (!pane_id) return;
  // On older macOS versions, `date` does not support nanoseconds.
  const seq = /^\d{19}$/.test(timestampNs) ? timestampNs : `${Math.round(performance.timeOrigin * 1000)}000`;
  const agent_pid = Number(process.env.COVEY_HOOK_PARENT) || undefined;
  const report = { pane_id, source: `covey:${kind}`, agent: kind, seq, agent_session_id, agent_pid };
  if (eventMapping.state)
    await invocation.call('pane.report_agent', { ...report, ...eventMapping, state: eventMapping.state });
  else await invocation.call('pane.report_agent_session', { ...report, session_start_source: input.source });
}
