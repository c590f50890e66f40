/** The turns of an agent's conversation. */
import { formatCount, getErrorMessage, summariseLines } from '../../base/text.ts';
import type { ConversationEntry, ConversationTurn } from '../../protocol/conversation.ts';
import { formatTurnEnding, TRUNCATED_TURN_NOTICE } from '../../protocol/conversation-text.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { createButton, createElement, setChildren } from './dom.ts';
import type { Model } from './model.ts';
import { drawCode, drawProse } from './text-blocks.ts';

const MAX_CALL_SUMMARY_LENGTH = 120;
const PAGE_TURNS = 5;
const END_TOLERANCE_PX = 40;
/** The usage and the summary change often during a turn. */
const REFRESH_INTERVAL_MS = 500;

function drawEntry({ role, text, output, status }: ConversationEntry): HTMLElement {
  if (role !== 'tool') return drawProse(text, role);
  const summary = createElement(
    'summary',
    status ?? '',
    (status === 'denied' || status === 'failed' ? `${status}: ` : '') + summariseLines(text, MAX_CALL_SUMMARY_LENGTH),
  );
  const details = createElement('details', '', summary);
  // Most calls are never opened, and some are long.
  details.ontoggle = () =>
    details.replaceChildren(
      summary,
      drawCode(text, !text.startsWith('$')),
      ...(output ? [drawCode(output.trimEnd(), false)] : []),
    );
  return details;
}

function drawTurn(turn: ConversationTurn): HTMLElement {
  const ending = formatTurnEnding(turn);
  return createElement(
    'div',
    'turn',
    ...(turn.truncated ? [drawProse(TRUNCATED_TURN_NOTICE, 'warning')] : []),
    ...turn.entries.map(drawEntry),
    ...(ending ? [drawProse(ending, 'warning')] : []),
  );
}

/** Returns a value that changes whenever the conversation may have. */
const getVersion = ({ turn, state, summary, usage, conversation }: PaneInfo): string =>
  JSON.stringify([turn, state, summary, usage, conversation]);

export class ConversationView {
  readonly root = createElement('div', 'conversation');
  private readonly earlierButton = createButton('quiet', '', () => this.fetchTurns(Math.min(...this.turns.keys()) - 1));
  private readonly turns = new Map<number, { json: string; element: HTMLElement }>();
  private conversationId: string | undefined;
  private pane: PaneInfo | undefined;
  private fetchedVersion = '';
  private isFetching = false;

  /** With `showsOnlyAnswer`, it shows the last thing that the agent said. */
  constructor(
    private readonly model: Model,
    private readonly showsOnlyAnswer = false,
  ) {}

  render(pane: PaneInfo): void {
    this.pane = pane;
    if (this.isFetching || getVersion(pane) === this.fetchedVersion || this.model.connection.status !== 'live') return;
    this.isFetching = true;
    this.fetchedVersion = getVersion(pane);
    this.fetchTurns(undefined)
      .catch((error) => {
        if (this.model.connection.status !== 'live') this.fetchedVersion = '';
        else this.root.append(drawProse(getErrorMessage(error), 'warning'));
      })
      .finally(() =>
        setTimeout(() => {
          this.isFetching = false;
          if (this.pane && this.root.isConnected) this.render(this.pane);
        }, REFRESH_INTERVAL_MS),
      );
  }

  private async fetchTurns(lastTurn: number | undefined): Promise<void> {
    const { root, showsOnlyAnswer } = this;
    const count = showsOnlyAnswer ? 1 : PAGE_TURNS;
    const { conversation, turns } = await this.model.connection.call('agent.conversation', {
      target: this.pane?.pane_id ?? '',
      turn: lastTurn,
      count,
    });
    if (showsOnlyAnswer) {
      const answer = turns[0]?.entries.findLast(({ role }) => role === 'assistant');
      root.replaceChildren(...(answer ? [drawEntry(answer)] : []));
      return;
    }
    const hasGap = (turns[0]?.number ?? 0) > Math.max(...this.turns.keys()) + 1;
    if (conversation.conversation_id !== this.conversationId || hasGap) this.turns.clear();
    this.conversationId = conversation.conversation_id;
    for (const turn of turns) {
      const json = JSON.stringify(turn);
      if (this.turns.get(turn.number)?.json !== json) this.turns.set(turn.number, { json, element: drawTurn(turn) });
    }
    const earlierCount = Math.min(...this.turns.keys()) - 1;
    this.earlierButton.hidden = earlierCount === 0 || this.turns.size === 0;
    this.earlierButton.textContent = formatCount(earlierCount, 'earlier turn');
    const bottomOffsetPx = root.scrollHeight - root.scrollTop - root.clientHeight;
    setChildren(root, [
      this.earlierButton,
      ...[...this.turns].sort(([a], [b]) => a - b).map(([, { element }]) => element),
    ]);
    if (lastTurn !== undefined || bottomOffsetPx < END_TOLERANCE_PX)
      root.scrollTop = root.scrollHeight - root.clientHeight - bottomOffsetPx;
  }
}
