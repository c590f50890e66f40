import { ApiError } from '../../protocol/errors.ts';
import type { Pong } from '../../protocol/methods/server.ts';
import type { Result } from '../../protocol/methods.ts';
import { HERDR_PROTOCOL, HERDR_VERSION, VERSION, WIRE_VERSION } from '../../protocol/version.ts';
import type { Context, Handlers } from '../rpc/context.ts';
import { describeLayout, hasAgent, listPanes, listTabs, listWorkspaces } from './describe.ts';

const HERDR_COMPATIBILITY = { version: HERDR_VERSION, protocol: HERDR_PROTOCOL };

const buildPong = ({ session }: Context): Pong => ({
  type: 'pong',
  ...HERDR_COMPATIBILITY,
  capabilities: { live_handoff: false, detached_server_daemon: true, ssh_agent_registration: true },
  server: { name: 'covey', version: VERSION, wire: WIRE_VERSION, pid: process.pid, session: session.address.session },
});

function listManifests({ session }: Context): Result<'server.agent_manifests'>['manifests'] {
  const { manifests, problems } = session.settings.catalog;
  return manifests.map(({ id, path, builtIn, version }) => ({
    agent: id,
    source: builtIn ? 'bundled' : path,
    source_kind: builtIn ? 'bundled' : 'local override',
    active_version: version,
    local_override_shadowing_remote: false,
    warning: problems.find((problem) => problem.toLowerCase().includes(`/${id}.toml`)),
  }));
}

export const sessionHandlers = {
  hello: ({ origin, read_only, build, silence_ms }, context) => {
    const { peer } = context;
    if (peer.isPersistent) throw new ApiError('invalid_request', 'hello may only be the first request');
    Object.assign(peer, { origin, build, readOnly: read_only ?? false, isPersistent: true });
    if (silence_ms) peer.setIdleTimeout(silence_ms);
    return buildPong(context);
  },
  ping: (_, context) => buildPong(context),
  'session.snapshot': (_, { session }) => {
    const focus = session.focusedLocation;
    const panes = listPanes(session);
    return {
      type: 'session_snapshot',
      snapshot: {
        ...HERDR_COMPATIBILITY,
        seq: session.events.lastSeq,
        focused_workspace_id: focus?.workspace.id,
        focused_tab_id: focus?.tab.id,
        focused_pane_id: focus?.slot.id,
        workspaces: listWorkspaces(session),
        tabs: listTabs(session),
        panes,
        agents: panes.filter(hasAgent),
        layouts: session.topology.listTabs().map((location) => describeLayout(location, focus)),
      },
    };
  },
  'server.reload_config': (_, { session: { settings } }) => {
    settings.reloadConfig();
    const problem = settings.configProblem;
    return { type: 'config_reload', status: problem ? 'failed' : 'applied', diagnostics: problem ? [problem] : [] };
  },
  'server.agent_manifests': (_, context) => ({ type: 'agent_manifest_status', manifests: listManifests(context) }),
  'server.reload_agent_manifests': (_, context) => {
    context.session.settings.reloadManifests();
    return { type: 'agent_manifest_reload', manifests: listManifests(context) };
  },
} satisfies Partial<Handlers>;
