/** Reads a server's state in the form of the model. */

const mapValues = (object, mapValue) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, mapValue(value)]));

/** Returns the part of `model` that survives a reboot and that a snapshot shows. */
export const describeLayout = ({ workspaces, panes }) => ({
  workspaces: mapValues(workspaces, ({ label }) => label),
  panes: mapValues(panes, ({ pane_id, workspace_id, tab_id, label, muted, cwd }) => ({
    pane_id,
    workspace_id,
    tab_id,
    label,
    muted,
    cwd,
  })),
});

export const describeModel = (model) => ({
  ...describeLayout(model),
  processes: mapValues(model.panes, ({ pid, note, agentStatus }) => ({ pid, note, agentStatus })),
});

export async function readModel({ session, model }) {
  const snapshot = await session.getSnapshot();
  const panes = {};
  for (const pane of snapshot.panes) {
    const { pane_id, terminal_id, agent_status } = pane;
    const { shell_pid } = (await session.call('pane.process_info', { pane_id })).process_info;
    const { notes } = await session.call('note.list', { pane_id });
    const agentStatus = model.panes[terminal_id]?.agentStatus === 'any' ? 'any' : pane.agent && agent_status;
    panes[terminal_id] = {
      ...pane,
      label: pane.label,
      muted: pane.muted ?? false,
      pid: shell_pid,
      note: notes[0]?.value,
      agentStatus,
    };
  }
  return { panes, workspaces: Object.fromEntries(snapshot.workspaces.map((entry) => [entry.workspace_id, entry])) };
}
