/**
 * What a user does to a session. Each operation calls the server and updates the model, which has `workspaces` keyed by
 * id and `panes` keyed by terminal id. It returns false if it does not apply to the current state.
 */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { MOCK_AGENT } from '../session.ts';

const MAX_PANES = 6;

const pickPane = ({ model, random }, predicate = (_pane) => true) =>
  random.pickItem(Object.values(model.panes).filter(predicate));
export const pickShell = (run) => pickPane(run, ({ agentStatus }) => !agentStatus);
const isFull = ({ model }) => Object.keys(model.panes).length >= MAX_PANES;

async function addPane({ model, session }, { terminal_id, pane_id }, expected) {
  const { shell_pid } = (await session.call('pane.process_info', { pane_id })).process_info;
  model.panes[terminal_id] = { terminal_id, pane_id, muted: false, cwd: session.home, pid: shell_pid, ...expected };
}

function deleteEmptyWorkspaces({ workspaces, panes }) {
  const usedIds = new Set(Object.values(panes).map(({ workspace_id }) => workspace_id));
  for (const id of Object.keys(workspaces)) if (!usedIds.has(id)) delete workspaces[id];
}

const waitForAgentStatus = (session, pane_id, agent_status) =>
  session.call('events.wait', {
    match_event: { event: 'pane_agent_status_changed', pane_id, agent_status },
    timeout_ms: 30_000,
  });

export const OPERATIONS = {
  async createWorkspace(run) {
    if (isFull(run)) return false;
    const { session, random, model } = run;
    const [label, variable, profile] = [
      run.createName(),
      random.pickItem(['a', 'b']),
      random.pickItem([undefined, 'work']),
    ];
    const params = { cwd: session.home, label, env: { MODEL_VALUE: variable }, profile };
    const { workspace, tab, root_pane } = await session.call('workspace.create', params);
    model.workspaces[workspace.workspace_id] = { label, environment: `${variable}:${profile ?? ''}` };
    await addPane(run, root_pane, { workspace_id: workspace.workspace_id, tab_id: tab.tab_id });
  },
  async splitPane(run) {
    if (isFull(run)) return false;
    const { pane_id, workspace_id, tab_id, cwd } = pickPane(run);
    const direction = run.random.pickItem(['right', 'down']);
    const { pane } = await run.session.call('pane.split', { target_pane_id: pane_id, direction, cwd });
    await addPane(run, pane, { workspace_id, tab_id, cwd });
  },
  async startAgent(run) {
    if (isFull(run)) return false;
    const { session } = run;
    const { workspace_id } = pickPane(run);
    const { tab, root_pane } = await session.call('tab.create', {
      workspace_id,
      cwd: session.home,
      command: [MOCK_AGENT],
    });
    await waitForAgentStatus(session, root_pane.pane_id, 'idle');
    await addPane(run, root_pane, { workspace_id, tab_id: tab.tab_id, agentStatus: 'idle' });
  },
  async promptAgent(run) {
    const pane = pickPane(run, ({ agentStatus }) => agentStatus === 'idle' || agentStatus === 'done');
    if (!pane) return false;
    const [text, status] = run.random.pickItem([
      ['ask', 'blocked'],
      ['work 0', 'done'],
    ]);
    await run.session.call('agent.prompt', { target: pane.pane_id, text, wait: {} });
    pane.agentStatus = status;
  },
  async movePane(run) {
    const { workspaces } = run.model;
    const pane = pickPane(run);
    const { environment } = workspaces[pane.workspace_id];
    const isTarget = ({ tab_id, workspace_id }) =>
      tab_id !== pane.tab_id && workspaces[workspace_id].environment === environment;
    const target = pickPane(run, isTarget);
    const destination = target
      ? { type: 'tab', tab_id: target.tab_id, split: 'right' }
      : { type: 'new_workspace', label: run.createName() };
    const moved = (await run.session.call('pane.move', { pane_id: pane.pane_id, destination })).move_result.pane;
    const { workspace_id, tab_id } = target ?? moved;
    if (!target) workspaces[workspace_id] = { label: destination.label, environment };
    Object.assign(pane, { pane_id: moved.pane_id, workspace_id, tab_id });
    deleteEmptyWorkspaces(run.model);
  },
  async renamePane(run) {
    const { pane_id, label } = Object.assign(pickPane(run), { label: run.createName() });
    await run.session.call('pane.rename', { pane_id, label });
  },
  async renameWorkspace(run) {
    const [{ workspace_id }, label] = [pickPane(run), run.createName()];
    await run.session.call('workspace.rename', { workspace_id, label });
    run.model.workspaces[workspace_id].label = label;
    return label;
  },
  async closePane(run) {
    if (Object.keys(run.model.panes).length < 2) return false;
    const { pane_id, terminal_id } = pickPane(run);
    await run.session.call('pane.close', { pane_id });
    delete run.model.panes[terminal_id];
    deleteEmptyWorkspaces(run.model);
  },
  async toggleMute(run) {
    const pane = pickPane(run);
    pane.muted = !pane.muted;
    await run.session.call('pane.mute', { pane_id: pane.pane_id, muted: pane.muted });
  },
  async setNote(run) {
    const { pane_id, note } = Object.assign(pickPane(run), { note: run.createName() });
    await run.session.call('note.set', { pane_id, key: 'model', value: note });
  },
  async changeDirectory(run) {
    const pane = pickShell(run);
    if (!pane) return false;
    pane.cwd = join(run.session.home, run.createName());
    mkdirSync(pane.cwd);
    await run.session.runCommand(pane.pane_id, `cd ${pane.cwd}`);
  },
};
