/** The inbox's commands on the selected agents. The hints, the key list and the key handler all derive from them. */

import { formatCount } from '../../base/text.ts';
import { isInInbox } from '../../protocol/attention.ts';
import { takesReason } from '../../protocol/conversation-text.ts';
import { getPaneName } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { CONTINUE_PROMPT } from '../../protocol/status.ts';
import { forkAgent, pickHandoffKind, toggleContinuation } from '../actions/agents.ts';
import { getPaneConnection } from '../connection.ts';
import { getPendingGuardLine } from '../labels.ts';
import { ConversationSearch } from '../reading/conversation-search.ts';
import { ConversationViewer } from '../reading/conversation-viewer.ts';
import { openReview } from '../review/review.ts';
import type { Inbox } from './inbox.ts';
import { hasDraft } from './inbox-composer.ts';
import { hasTextContent } from './inbox-content.ts';

export interface InboxCommand {
  /** The first is shown in hints. */
  chords: string[];
  /** Returns undefined if the command does not apply to `pane`. */
  getLabel(inbox: Inbox, pane: PaneInfo): string | false | undefined;
  /** It changes something, so it is ignored while the user may be typing into the list by mistake. */
  isGuarded?: true;
  run(inbox: Inbox, pane: PaneInfo): unknown;
}

const isBusy = ({ state }: PaneInfo): boolean => state === 'working' || state === 'blocked';

function getReplyLabel(inbox: Inbox, pane: PaneInfo): string | undefined {
  const { dialog } = pane;
  if (inbox.markedPanes.length > 0) return `prompt ${inbox.markedPanes.length}`;
  if (dialog && !dialog.takes_text) return undefined;
  if (hasDraft(inbox.app, pane)) return 'edit draft';
  if (!dialog) return 'reply';
  if (dialog.request?.kind === 'plan') return 'feedback';
  return takesReason(dialog.choices) ? 'reject with a reason' : 'type an answer';
}

function confirmInterrupt(inbox: Inbox): void {
  const panes = inbox.targetPanes.filter(isBusy);
  const names = panes.length === 1 ? getPaneName(panes[0] as PaneInfo) : formatCount(panes.length, 'agent');
  const interrupt = (pane: PaneInfo): Promise<unknown> =>
    getPaneConnection(pane).call('agent.interrupt', { target: pane.terminal_id });
  inbox.requestConfirmation(`Interrupt ${names}?`, 'interrupt', () =>
    inbox.sendRequest(() => Promise.all(panes.map(interrupt))),
  );
}

/** In the order of their hints, of which a narrow screen shows only the first. */
export const INBOX_COMMANDS: InboxCommand[] = [
  {
    chords: ['c'],
    getLabel: (_, { interrupted, limit }) =>
      limit
        ? limit.continue_at_ms === undefined
          ? 'continue at reset'
          : 'do not continue'
        : interrupted && 'continue',
    isGuarded: true,
    run: (inbox, pane) =>
      inbox.sendRequest(() =>
        pane.limit
          ? toggleContinuation(inbox.app, pane)
          : getPaneConnection(pane).call('agent.prompt', { target: pane.pane_id, text: CONTINUE_PROMPT }),
      ),
  },
  { chords: ['r', 'tab'], getLabel: getReplyLabel, run: (inbox, pane) => inbox.startReply(pane) },
  {
    chords: ['enter'],
    getLabel: (inbox, pane) =>
      inbox.content?.checkedIndexes.size ? 'submit' : getPendingGuardLine(pane) === undefined ? 'go to pane' : 'run it',
    run(inbox, pane) {
      const checkedIndexes = [...(inbox.content?.checkedIndexes ?? [])].sort((a, b) => a - b);
      if (checkedIndexes.length > 0) return inbox.answerDialog(pane, checkedIndexes, 'enter');
      return getPendingGuardLine(pane) === undefined ? inbox.goToPane(pane) : inbox.answerDialog(pane, [0], 'enter');
    },
  },
  {
    chords: ['d'],
    getLabel: (_, pane) => isInInbox(pane) && pane.agent_status !== 'blocked' && 'dismiss',
    isGuarded: true,
    run: (_, pane) => getPaneConnection(pane).call('view.update', { seen: pane.pane_id }),
  },
  {
    chords: ['e'],
    getLabel: (_, { branch }) => branch && 'review',
    isGuarded: true,
    run: (inbox, pane) => openReview(inbox.app, pane, inbox),
  },
  { chords: ['x'], getLabel: (inbox) => inbox.showsAll && 'mark', run: (inbox, pane) => inbox.toggleMark(pane) },
  {
    chords: ['i'],
    getLabel: (inbox) => inbox.targetPanes.some(isBusy) && 'interrupt',
    isGuarded: true,
    run: confirmInterrupt,
  },
  {
    chords: ['a'],
    getLabel: (inbox) => (inbox.showsAll ? 'only waiting' : 'all agents'),
    run: (inbox) => inbox.toggleAll(),
  },
  {
    chords: ['shift+h'],
    getLabel: (_, pane) => pane.conversation && (!isBusy(pane) || !!pane.limit) && 'hand off',
    isGuarded: true,
    run: ({ app }, pane) => pickHandoffKind(app, pane),
  },
  {
    chords: ['o'],
    getLabel: (_, { conversation }) => conversation && 'conversation',
    isGuarded: true,
    run: (inbox, pane) =>
      inbox.app.setOverlay(new ConversationViewer(inbox.app, getPaneConnection(pane), pane.pane_id, { parent: inbox })),
  },
  {
    chords: ['v'],
    getLabel: (inbox, pane) => hasTextContent(pane) && (inbox.showsScreen ? 'text' : 'screen'),
    run: (inbox) => {
      inbox.showsScreen = !inbox.showsScreen;
    },
  },
  {
    chords: ['/'],
    getLabel: () => 'search',
    run: (inbox) => inbox.app.setOverlay(new ConversationSearch(inbox.app, inbox)),
  },
  {
    chords: ['m'],
    getLabel: (_, { muted }) => (muted ? 'unmute' : 'mute'),
    isGuarded: true,
    run: (_, pane) => getPaneConnection(pane).call('pane.mute', { pane_id: pane.pane_id, muted: !pane.muted }),
  },
  {
    chords: ['shift+f'],
    getLabel: (_, { conversation }) => conversation?.origin === 'transcript' && 'fork',
    isGuarded: true,
    run: (inbox, pane) =>
      inbox.requestConfirmation(`Fork ${getPaneName(pane)}?`, 'fork', () => {
        inbox.app.setOverlay(undefined);
        forkAgent(inbox.app, pane);
      }),
  },
];
