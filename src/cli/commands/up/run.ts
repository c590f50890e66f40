import { readFileSync } from 'node:fs';
import { ApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';
import { printError, printLine, toJson } from '../../output/print.ts';
import { attach } from '../attach/run.ts';
import { readWorkspaceFile } from './file.ts';
import { openWorkspace } from './open.ts';

interface UpOptions {
  file?: string;
  attach?: boolean;
  focus?: boolean;
  check?: boolean;
}

export async function run(invocation: Invocation<UpOptions>): Promise<number> {
  const { file = 'covey.toml', check, focus } = invocation.values;
  const declared = readWorkspaceFile(file, readFileSync(file, 'utf8'));
  if (check) {
    printLine(toJson(declared, 2));
    return 0;
  }
  const { workspaces } = await invocation.call('workspace.list', {});
  const existingWorkspace = workspaces.find(
    ({ label, cwd, profile }) =>
      label === declared.label &&
      cwd === declared.tabs[0]?.panes[0]?.cwd &&
      profile === (process.env.COVEY_PROFILE ?? profile),
  );
  const { workspace_id, problems } = existingWorkspace
    ? { ...existingWorkspace, problems: [] }
    : await openWorkspace(invocation, declared);
  const { workspace } = await invocation.call(focus ? 'workspace.focus' : 'workspace.get', { workspace_id });
  const { panes } = await invocation.call('pane.list', { workspace_id });
  if (existingWorkspace && invocation.isHumanReadable) printLine(`${workspace_id} is already open`);
  await invocation.printResult(
    invocation.isHumanReadable ? { panes } : { type: 'workspace_up', created: !existingWorkspace, workspace, panes },
  );
  if (invocation.values.attach) {
    for (const message of problems) printError({ message });
    return attach(invocation, { pane_id: panes[0]?.pane_id });
  }
  if (problems.length > 0)
    throw new ApiError('pane_not_started', problems.join('\n'), `workspace ${workspace_id} stays open`);
  return 0;
}
