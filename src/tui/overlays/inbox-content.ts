/** The text that the inbox shows for one agent: its whole request, or its last turn. */
import { getErrorMessage } from '../../base/text.ts';
import type { Dialog } from '../../protocol/conversation.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import { getPaneConnection } from '../connection.ts';
import { buildChoiceBlocks, buildRequestBlocks, buildTurnBlocks } from '../reading/blocks.ts';
import { ScrollView, type TextBlock } from '../reading/scroll-view.ts';

/** Returns a value that changes whenever the content does. */
export const getContentKey = ({ dialog, turn, state, summary, conversation }: PaneInfo): string =>
  JSON.stringify(dialog ? [dialog.id] : [turn, state, summary, conversation]);

/** A running turn, or one that only the screen recorded, is better shown as the live screen. */
export const hasTextContent = ({ dialog, state, conversation }: PaneInfo): boolean =>
  dialog !== undefined || (state === 'idle' && conversation?.origin === 'transcript');

export class InboxContent {
  readonly key: string;
  /** Whether the whole request is known. False while a long one is being fetched. */
  isComplete: boolean;
  /** The choices that are checked so far, by index. */
  readonly checkedIndexes: Set<number>;
  private blocks: TextBlock[];
  private cachedView: { view: ScrollView; includesChoices: boolean } | undefined;

  constructor(
    private readonly app: App,
    private readonly pane: PaneInfo,
  ) {
    const { dialog } = pane;
    this.key = getContentKey(pane);
    this.isComplete = dialog?.request?.complete ?? false;
    this.checkedIndexes = new Set(dialog?.choices.flatMap(({ checked }, index) => (checked ? index : [])));
    this.blocks = dialog ? buildRequestBlocks(dialog) : [];
    if (hasTextContent(pane) && (!dialog || dialog.request?.abridged)) void this.fetchText(dialog);
  }

  /** The view that was last drawn. */
  get view(): ScrollView | undefined {
    return this.cachedView?.view;
  }

  /** With `includesChoices`, the choices follow the request, because the footer cannot show them in full. */
  getView(includesChoices: boolean): ScrollView {
    const { dialog } = this.pane;
    if (this.cachedView?.includesChoices !== includesChoices) {
      const choiceBlocks = includesChoices && dialog ? buildChoiceBlocks(dialog) : [];
      this.cachedView = { view: new ScrollView([...this.blocks, ...choiceBlocks]), includesChoices };
    }
    return this.cachedView.view;
  }

  private async fetchText(dialog: Dialog | undefined): Promise<void> {
    const [connection, target] = [getPaneConnection(this.pane), this.pane.pane_id];
    try {
      if (dialog) {
        const wholeDialog = (await connection.call('pane.get', { pane_id: target })).pane.dialog;
        if (wholeDialog?.id !== dialog.id) return;
        this.blocks = buildRequestBlocks(wholeDialog);
        this.isComplete = wholeDialog.request?.complete ?? false;
      } else {
        const { turns } = await connection.call('agent.conversation', { target });
        this.blocks = turns.flatMap((turn) => buildTurnBlocks(turn, true));
      }
    } catch (error) {
      this.blocks = [{ text: getErrorMessage(error), colour: 'blocked' }, ...this.blocks];
    }
    this.cachedView = undefined;
    this.app.display.redraw();
  }
}
