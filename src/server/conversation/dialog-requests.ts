/** Adds the whole request to a dialog. The screen decides that a dialog is open; a transcript only supplies its text. */
import { hash } from 'node:crypto';
import { toSingleLine } from '../../base/text.ts';
import type { DetectedStatus } from '../../detect/detected-status.ts';
import type { Action } from '../../detect/request/action.ts';
import { describeChoices } from '../../detect/request/choices.ts';
import { readDialogView } from '../../detect/request/dialog-view.ts';
import { findShownRequest, isSameLabel, type VisibleDialog } from '../../detect/request/match.ts';
import { buildScreenRequest, type Request } from '../../detect/request/request.ts';
import { MAX_MESSAGE_LENGTH } from '../../detect/screen/dialog.ts';
import { buildActionRequests } from '../../host/transcripts/action-requests.ts';
import { FORMATS } from '../../host/transcripts/formats/index.ts';
import { LiveTranscript } from '../../host/transcripts/live-transcript.ts';
import type { PendingAction } from '../../host/transcripts/turn.ts';
import type { Dialog, DialogChoice, DialogRequest } from '../../protocol/conversation.ts';
import type { Pane } from '../pane/pane.ts';

const MAX_REQUEST_LENGTH = 1024 * 1024;
const MAX_PENDING_ACTIONS = 64;
const MAX_CHILD_TRANSCRIPTS = 16;
/** A sub-agent writes its call shortly before the dialog opens. */
const RECENT_CHILD_MS = 5 * 60 * 1000;

const computeId = (...parts: string[]): string =>
  hash('sha256', JSON.stringify(parts), 'base64url').replace(/[-_]/g, '').slice(0, 12);

/** A long list shows only some options at a time, so the transcript's options replace it. */
function mergeOptions(choices: DialogChoice[], options: NonNullable<Request['options']>): DialogChoice[] {
  const findChoice = (label: string): DialogChoice | undefined =>
    choices.find((choice) => isSameLabel(choice.label, label));
  const recordedChoices = options.map(({ label, description }) => ({
    selected: false,
    checked: choices.some(({ checked }) => checked !== undefined) ? false : undefined,
    ...findChoice(label),
    label,
    description: description || undefined,
    takes_text: undefined,
  }));
  const isAllVisible = options.every(({ label }) => findChoice(label));
  const isOption = ({ label }: DialogChoice): boolean => options.some((option) => isSameLabel(option.label, label));
  return [...recordedChoices, ...(isAllVisible ? choices.filter((choice) => !isOption(choice)) : [])];
}

export class DialogRequests {
  private readonly requestsByAction = new WeakMap<Action, Request[]>();
  /** The actions whose dialogs have been answered. They stay pending while they run. */
  private readonly answeredActions = new WeakSet<Action>();
  private shown: { action: Action; writeCount: number } | undefined;
  private readonly children = new Map<string, LiveTranscript>();

  constructor(
    private readonly pane: Pane,
    private readonly onChildChange: () => void,
  ) {}

  /** Returns `status` unchanged if its dialog has already left the screen. */
  describeDialog(status: DetectedStatus, transcript: LiveTranscript | undefined): DetectedStatus {
    const { scan, menu, dialog: screenDialog } = this.pane.status.monitor.inspectDialog();
    if (!menu || !screenDialog || screenDialog.id !== status.dialog?.id) return status;
    const { question } = screenDialog;
    const labels = screenDialog.choices.map(({ label }) => label);
    const view = { ...readDialogView(scan, menu), question, labels };
    const recordedRequest = transcript && this.findRecordedRequest(transcript, view);
    const isQuestion = recordedRequest ? recordedRequest.kind === 'question' : status.reason === 'question';
    const { kind, text, complete, details, summary, options } =
      recordedRequest ?? buildScreenRequest(view, question, labels, isQuestion || status.reason === 'limit');
    const request: DialogRequest = {
      kind,
      text: text.slice(0, MAX_REQUEST_LENGTH).toWellFormed(),
      complete: complete && text.length <= MAX_REQUEST_LENGTH,
      origin: recordedRequest ? 'transcript' : 'screen',
      details: details.length > 0 ? details : undefined,
    };
    // Before it is first ready, an agent takes no prompt.
    const isAgent =
      status.agent !== undefined && status.reason !== 'limit' && (isQuestion || this.pane.status.persisted.ready);
    const screenChoices = describeChoices(scan, menu, screenDialog.choices, { isQuestion, isAgent });
    const choices = options ? mergeOptions(screenChoices, options) : screenChoices;
    // Text typed into a question's field changes a label, but not the question.
    const id = recordedRequest
      ? computeId(kind, text, ...(options?.map(({ label }) => label) ?? [question, ...labels]))
      : computeId(screenDialog.id, text.replace(/\s/g, ''));
    const dialog: Dialog = {
      id,
      question: options ? toSingleLine(text, MAX_MESSAGE_LENGTH) : question,
      choices,
      request,
      multi_select: choices.some(({ checked }) => checked !== undefined) || undefined,
      takes_text: options !== undefined || choices.some(({ takes_text }) => takes_text) || undefined,
    };
    if (!recordedRequest) return { ...status, dialog, summary };
    const message = toSingleLine(options ? text : `${question} · ${summary}`, MAX_MESSAGE_LENGTH);
    // A call that an agent reports as a question still grants a permission.
    const reason = isQuestion || status.reason !== 'question' ? status.reason : 'permission';
    return { ...status, dialog, summary, message, reason };
  }

  /** Call it when no dialog is open. */
  reset(): void {
    this.recordAnswer();
    this.shown = undefined;
    for (const child of this.children.values()) child.dispose();
    this.children.clear();
  }

  private recordAnswer(): void {
    if (this.shown && this.shown.writeCount !== this.pane.input.writeCount) this.answeredActions.add(this.shown.action);
  }

  private findRecordedRequest(transcript: LiveTranscript, view: VisibleDialog): Request | undefined {
    const findAmong = (
      actions: PendingAction[],
    ): ReturnType<typeof findShownRequest<{ action: Action; request: Request }>> =>
      findShownRequest(
        actions
          .slice(0, MAX_PENDING_ACTIONS)
          .flatMap(({ action }) =>
            this.getRequests(action, transcript.cwd ?? this.pane.cwd).map((request) => ({ action, request })),
          ),
        view,
      );
    const actions = [transcript, ...this.updateChildren(transcript)].flatMap(({ turn, isBehind }) =>
      isBehind ? [] : turn.listPendingActions(),
    );
    const match = findAmong(actions.filter(({ action }) => !this.answeredActions.has(action))) ?? findAmong(actions);
    if (!match) return undefined;
    const { action, request } = match.candidate;
    if (action !== this.shown?.action) {
      this.recordAnswer();
      this.shown = { action, writeCount: this.pane.input.writeCount };
    }
    return { ...request, details: [...match.otherRows, ...request.details] };
  }

  private getRequests(action: Action, cwd: string): Request[] {
    // The user can edit a plan's file while its dialog is open.
    if (action.kind === 'plan') return buildActionRequests(action, cwd);
    return this.requestsByAction.getOrInsertComputed(action, () => buildActionRequests(action, cwd));
  }

  private updateChildren({ ref }: LiveTranscript): LiveTranscript[] {
    try {
      const { turns, persisted } = this.pane.status;
      const sinceMs = (turns.state === 'blocked' ? persisted.sinceMs : Date.now()) - RECENT_CHILD_MS;
      for (const file of FORMATS[ref.format].listChildren?.(ref, sinceMs).slice(-MAX_CHILD_TRANSCRIPTS) ?? []) {
        if (this.children.has(file.id)) continue;
        const child = new LiveTranscript({ ...ref, ...file });
        child.changed.on(this.onChildChange);
        this.children.set(file.id, child);
      }
    } catch {
      // The request then comes from the screen.
    }
    for (const child of this.children.values()) child.update();
    return [...this.children.values()];
  }
}
