/** Determines the conversation of a pane's agent from its hook reports or, without hooks, from the agent's files. */

import { Timer } from '../../base/clock.ts';
import type { Manifest } from '../../detect/catalog.ts';
import { findConversations } from '../../host/agents/conversation-files.ts';
import { type JobProcess, readProcessEnvironment } from '../../host/process/foreground-job.ts';
import type { AgentSession } from '../../protocol/records.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { getResumeState } from './state.ts';

/** An agent writes its files within these intervals of the start or end of a turn. */
const AFTER_TURN_MS = 300;
const BEFORE_TURN_MS = 2500;

/** Ignores a process that is identified only by a wrapper's environment variable (`agentHint`). */
export function findAgentProcess({
  foreground,
  settings,
}: Pane): { jobProcess: JobProcess; manifest: Manifest; args: string[] } | undefined {
  for (const jobProcess of foreground.job?.processes ?? []) {
    const match = settings.catalog.recogniseAgent([{ ...jobProcess, agentHint: undefined }]);
    if (match) return { jobProcess, ...match };
  }
  return undefined;
}

/** Retains the last reported session, because an agent that is shutting down clears its report just before it exits. */
export function getConversation(pane: Pane, pid: number): AgentSession | undefined {
  const { session } = pane.status.monitor;
  const state = getResumeState(pane);
  if (session) state.conversation = { pid, session };
  return state.conversation?.pid === pid ? state.conversation.session : undefined;
}

export function trackConversation({ panes }: Session, pane: Pane): void {
  const scanTimer = new Timer(pane.clock, () => {
    const { jobProcess, manifest } = findAgentProcess(pane) ?? {};
    if (!jobProcess || !manifest?.resume?.find || pane.status.monitor.session) return;
    const { conversation } = getResumeState(pane);
    if (conversation?.pid === jobProcess.pid && conversation.session.source === 'transcript') return;
    const { pid, cwd = pane.cwd } = jobProcess;
    const env = readProcessEnvironment(pid) ?? { ...process.env, ...(pane.launch.env as NodeJS.ProcessEnv) };
    const conversationIds = findConversations(manifest.resume.find, {
      pid,
      cwd,
      env,
      sinceMs: Date.now() - BEFORE_TURN_MS,
    });
    const isUsedByOtherPane = (id: string): boolean =>
      [...panes.values()].some(
        (other) => other !== pane && other.status.isAgent && getResumeState(other).conversation?.session.value === id,
      );
    const [value, ...otherIds] = conversationIds.filter((id) => !isUsedByOtherPane(id));
    // With several candidates, a guess could resume the wrong conversation.
    if (!value || otherIds.length > 0) return;
    getResumeState(pane).conversation = { pid, session: { source: 'files', agent: manifest.id, kind: 'id', value } };
    pane.changed.emit();
  });
  pane.scope.add(() => scanTimer.cancel());
  pane.status.updated.on(({ turn }) => turn && scanTimer.restart(AFTER_TURN_MS));
}
