/** Records each agent's checkout when a turn begins and ends, and then updates the conflict forecast. */

import { getErrorMessage } from '../../base/text.ts';
import type { Workspace } from '../../core/topology.ts';
import { readGitBranch } from '../../host/fs/git-branch.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { checkoutChanged, commitsChanged } from '../worktrees/activity.ts';
import { buildGitEnvironment, runSerialized } from '../worktrees/checkouts.ts';
import { getWorktreeState } from '../worktrees/feature.ts';
import { Repository } from '../worktrees/repository.ts';
import { buildTaskTitle } from '../worktrees/task-title.ts';
import { scheduleForecast } from './forecast-publisher.ts';
import { addPendingRecording, turnEndSnapshots, waitForSnapshot } from './pending.ts';
import { type DraftSnapshot, pruneStore, recordLatest, recordTurnEnd, recordTurnStart } from './record.ts';
import { takeSnapshot } from './snapshot.ts';
import { Store } from './store.ts';

/** An older Enter did not start the turn that is detected now. */
const MAX_DETECTION_DELAY_MS = 10_000;
/** During a longer pause in typing, the user may have edited a file. */
const MAX_TYPING_PAUSE_MS = 3000;

/** Input to an idle agent, without a pause. */
interface Draft {
  directory: string;
  lastInputMs: number;
  /** Undefined once it has finished. */
  recording?: Promise<unknown>;
  result?: DraftSnapshot;
}

function trackPane(session: Session, pane: Pane): void {
  const { terminalId, status } = pane;
  let workspace: Workspace | undefined;
  let draft: Draft | undefined;
  /** The draft that last ended in Enter, which is earlier than the detection of its turn. */
  let submittedDraft: Draft | undefined;
  /** A turn ends in the directory in which it began. */
  let turnDirectory = status.turns.running ? pane.cwd : undefined;

  function scheduleRecording(
    directory: string,
    record: (store: Store) => Promise<unknown>,
  ): Promise<unknown> | undefined {
    if (session.settings.config.worktrees.checkpoints === 0) return undefined;
    workspace = session.topology.findLocation(terminalId)?.workspace ?? workspace;
    const job = runSerialized(`checkpoint\0${terminalId}`, async () => {
      if ((await readGitBranch(directory)) === undefined) return;
      const store = await Store.open(await Repository.discover(directory, buildGitEnvironment(session, workspace)));
      await store
        .runExclusively(() => record(store))
        .catch((error) =>
          store.updateState((state) => {
            state.error = `the last turn was not recorded: ${getErrorMessage(error)}`;
            delete state.turnStarts[terminalId];
          }),
        );
    });
    addPendingRecording(directory, job);
    return job.catch(() => {});
  }

  function startDraft(): Draft {
    const newDraft: Draft = { directory: pane.cwd, lastInputMs: Date.now() };
    newDraft.recording = scheduleRecording(pane.cwd, async (store) => {
      // The recording of the turn's start reports an error.
      const snapshot = await takeSnapshot(store).catch(() => undefined);
      newDraft.result = snapshot && { snapshot, finishedMs: Date.now() };
    })?.then(() => {
      newDraft.recording = undefined;
    });
    return newDraft;
  }

  function endTurn(agent: string | undefined): void {
    if (turnDirectory === undefined) return;
    const prompt = status.span?.prompt;
    const turn = { terminalId, agent, timeMs: Date.now(), title: prompt && buildTaskTitle(prompt) };
    const snapshot = Promise.withResolvers<void>();
    const recording = scheduleRecording(turnDirectory, async (store) => {
      await recordTurnEnd(store, turn, session.settings.config.worktrees.checkpoints);
      snapshot.resolve();
      await pruneStore(store);
      scheduleForecast(session, store.repository);
    });
    turnEndSnapshots.set(pane, Promise.race([snapshot.promise, recording]));
    turnDirectory = undefined;
  }

  function continueDraft(): Draft | undefined {
    if (status.turns.running || !status.isAgent) return undefined;
    if (!draft || Date.now() - draft.lastInputMs > MAX_TYPING_PAUSE_MS) draft = startDraft();
    return Object.assign(draft, { lastInputMs: Date.now() });
  }

  pane.input.policies.push({
    checkWrite(_, hasEnter) {
      if (continueDraft() && hasEnter) [submittedDraft, draft] = [draft, undefined];
    },
    prepareSubmit() {
      const current = continueDraft();
      if (!current?.recording) return undefined;
      return waitForSnapshot(current.recording).then(() => {
        current.lastInputMs = Date.now();
      });
    },
  });
  status.updated.on(({ previousStatus, turn, hasAgentExited }) => {
    const { agent } = status.detectedStatus;
    if (hasAgentExited) endTurn(previousStatus.agent);
    if (agent === undefined) return;
    // An agent that only reports completion has a turn that ends without having begun.
    if (turn && turnDirectory === undefined) {
      const isStale = turn === 'began' && Date.now() - (submittedDraft?.lastInputMs ?? 0) > MAX_DETECTION_DELAY_MS;
      const prompt = previousStatus.agent === agent && !isStale ? submittedDraft : undefined;
      const [startMs, isSameDirectory] = [prompt?.lastInputMs ?? Date.now(), prompt?.directory === pane.cwd];
      turnDirectory = pane.cwd;
      draft = submittedDraft = undefined;
      scheduleRecording(turnDirectory, (store) =>
        recordTurnStart(store, terminalId, startMs, isSameDirectory ? prompt?.result : undefined),
      );
    } else if (agent !== previousStatus.agent && !status.turns.running) {
      draft = submittedDraft = undefined;
      scheduleRecording(pane.cwd, recordLatest);
    }
    if (turn === 'ended') endTurn(agent);
  });
  pane.ending.on(() => endTurn(status.detectedStatus.agent));
}

export function trackCheckpoints(session: Session): void {
  const updateForecast = (workspace: Workspace | undefined): void => {
    const worktree = workspace && getWorktreeState(workspace).worktree;
    if (!worktree || session.settings.config.worktrees.checkpoints === 0) return;
    const repository = Repository.fromRecord(worktree, buildGitEnvironment(session, workspace));
    scheduleForecast(session, repository.at(repository.key));
  };
  const updateCheckoutForecast = (path: string): void =>
    updateForecast(
      session.topology.workspaces.find((other) => getWorktreeState(other).worktree?.checkout_path === path),
    );
  session.paneAdded.on((pane) => trackPane(session, pane));
  session.paneDetached.on(({ workspace }) => workspace.tabs.length === 0 && updateForecast(workspace));
  for (const emitter of [checkoutChanged, commitsChanged]) session.scope.add(emitter.on(updateCheckoutForecast));
}
