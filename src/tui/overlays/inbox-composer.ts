/** Text that is being written in the inbox, bound to the agents and the dialog that it was started for. */

import { getErrorMessage } from '../../base/text.ts';
import { describeTextAnswer } from '../../protocol/conversation-text.ts';
import { getPaneName } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import { getPaneConnection } from '../connection.ts';
import { TextEditor } from './text-editor.ts';

/** A draft outlives the inbox, and a change of dialog, but not the client. */
const draftsByApp = new WeakMap<App, Map<string, TextEditor>>();

export const getPaneKey = (pane: PaneInfo): string => `${getPaneConnection(pane).host} ${pane.terminal_id}`;

const getDrafts = (app: App): Map<string, TextEditor> => draftsByApp.getOrInsertComputed(app, () => new Map());

export const hasDraft = (app: App, pane: PaneInfo): boolean => Boolean(getDrafts(app).get(getPaneKey(pane))?.value);

export class Composer {
  readonly editor: TextEditor;
  private readonly draftKey: string;

  /** With `answer`, the text answers the dialog of the only recipient, together with the choices in `answer.indexes`. */
  constructor(
    private readonly app: App,
    public recipients: PaneInfo[],
    readonly answer?: { indexes: number[] },
  ) {
    this.draftKey = recipients.map(getPaneKey).join();
    this.editor = getDrafts(app).getOrInsertComputed(this.draftKey, () => new TextEditor());
  }

  get title(): string {
    const names = this.recipients.map(getPaneName).join(', ');
    const dialog = this.answer && this.recipients[0]?.dialog;
    return dialog ? describeTextAnswer(dialog, names) : `The next prompt for ${names}`;
  }

  /** A rejection needs no reason. */
  get canSend(): boolean {
    const choices = this.recipients[0]?.dialog?.choices;
    return this.editor.value.trim() !== '' || choices?.[this.answer?.indexes[0] ?? -1]?.rejects === true;
  }

  /** The draft is kept unless every recipient accepts it. Those that did are removed from `recipients`. */
  async send(): Promise<void> {
    const { app, editor, recipients } = this;
    const results = await Promise.allSettled(recipients.map((pane) => this.sendTo(pane, editor.value)));
    this.recipients = recipients.filter((_, index) => results[index]?.status === 'rejected');
    const problems = results.flatMap((result, index) =>
      result.status === 'rejected'
        ? `${recipients.length > 1 ? `${getPaneName(recipients[index] as PaneInfo)}: ` : ''}${getErrorMessage(result.reason)}`
        : [],
    );
    if (problems.length > 0) throw new Error(problems.join('; '));
    getDrafts(app).delete(this.draftKey);
    app.toasts.showNotice(`Sent to ${recipients.map(getPaneName).join(', ')}`);
  }

  private sendTo(pane: PaneInfo, text: string): Promise<unknown> {
    const [connection, target] = [getPaneConnection(pane), pane.terminal_id];
    if (!this.answer) return connection.call('agent.prompt', { target, text });
    const choice = this.answer.indexes.map((index) => index + 1).join() || undefined;
    return connection.call('agent.answer', {
      target,
      choice,
      text: text.trim() ? text : undefined,
      dialog_id: pane.dialog?.id,
    });
  }
}
