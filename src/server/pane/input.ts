import { AsyncLocalStorage } from 'node:async_hooks';
import { Emitter } from '../../base/emitter.ts';
import type { Scope } from '../../base/scope.ts';
import { getErrorMessage } from '../../base/text.ts';
import type { Ancestor } from '../../host/process/peer.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams } from '../../protocol/methods.ts';
import { encodeKey } from '../../screen/input/encode.ts';
import { parseKey } from '../../screen/input/key.ts';
import { JobQueue } from '../session/waiting.ts';
import type { Pane } from './pane.ts';
import { ECHO_DELAY_MS, ShellLine } from './shell-line.ts';

const MAX_QUEUED_WRITES = 1000;
const MAX_QUEUED_PROMPTS = 100;
const MAX_DEFERRED_BYTES = 8 * 1024 * 1024;

const PASTE = /\x1b\[200~[^\x1b]*(\x1b\[201~)?/g;
// Enter, as plain CR or LF or in the kitty protocol with no modifier.
const ENTER = /(?<!\x1b)[\r\n]|\x1b\[13(;1(:1)?)?u/;
// Enter, Ctrl-C and Ctrl-U leave an input line empty.
const UP_TO_LINE_RESET = /^.*(?:(?<!\x1b)\r|[\x03\x15]|\x1b\[(?:13|99;5|117;5)u)/s;
const CONTROL_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|O.|.)?|[\0-\x1f]/gs;

/** The client that a request came from. */
export interface Sender {
  origin: ParsedParams<'hello'>['origin'];
  /** The id of the calling pane. */
  caller?: string;
  /** Disposed when the request ends. */
  scope: Scope;
  peer: { readAncestry(): Ancestor[] | undefined; viewer?: object };
}

/** The sender of the request being handled, so that no path to the gate can omit it. Unset for covey's own input. */
export const currentSender = new AsyncLocalStorage<Sender>();

/** `approved` is scripted input that a policy has already reviewed. */
export type InputSource = 'user' | 'script' | 'approved';

export interface Input {
  text?: string;
  asPaste?: boolean;
  keys?: readonly string[];
  /** `text` is a command line, and `keys` is its Enter. */
  isCommand?: boolean;
}

/** A feature's rules for one pane's input. Policies are consulted in the order added. */
export interface InputPolicy {
  /** Runs before every write of typed input. Throws to reject the write. */
  checkWrite?(source: InputSource, hasEnter: boolean, data: string): void;
  /** Returns the work, if any, that must finish before the Enter of a prompt is written. It never rejects. */
  prepareSubmit?(): Promise<void> | undefined;
  /** Returns the error that rejects an operation on the pane's program, such as a prompt or a respawn, if any. */
  getControlError?(): ApiError | undefined;
  /** Replaces the default delivery of a request's input. Returns undefined to defer to the next policy. */
  handleInput?(sender: Sender, input: Input): Promise<void> | undefined;
  /** Calls `run` once `line` is approved. Returns undefined if the line needs no review. */
  reviewCommand?<T>(sender: Sender, line: string, run: () => Promise<T>): Promise<T> | undefined;
}

/** The input gate: the only writer to a pane's PTY. It applies the input policies, and tracks drafts and submits. */
export class PaneInput {
  readonly policies: InputPolicy[] = [];
  /** Emitted after typed input has been written to the PTY. */
  readonly written = new Emitter<{ data: string; source: InputSource }>();
  /** Serialises multi-step scripted input, so that writes are not interleaved. */
  readonly writes = new JobQueue(
    MAX_QUEUED_WRITES,
    () => new ApiError('pane_send_failed', "the pane's input queue is full"),
  );
  readonly prompts = new JobQueue(
    MAX_QUEUED_PROMPTS,
    () => new ApiError('prompt_queue_full', `${MAX_QUEUED_PROMPTS} prompts are already waiting for this agent`),
  );
  /** Emitted before scripted input that starts a draft is written, so that the draft is saved first. */
  readonly draftStarting = new Emitter();
  readonly shellLine: ShellLine;
  /** The number of writes, used to detect whether a dialog has received input. */
  writeCount = 0;
  interruptCount = 0;
  private lastUserInputMs = Number.NEGATIVE_INFINITY;
  private deferredInput: { writes: (() => void)[]; bytes: number } | undefined;
  /** User input from an Enter onwards, while that waits for `prepareSubmit`. */
  private pendingSubmit: (() => void)[] | undefined;

  constructor(private readonly pane: Pane) {
    this.shellLine = new ShellLine(pane);
  }

  /** Throws if any of `names` is invalid, so that nothing is written. */
  encodeKeys(names: readonly string[]): string {
    const encoded = names.map((name) => {
      const key = parseKey(name);
      if (!key)
        throw new ApiError('invalid_key', `unknown key "${name}"`, 'keys look like enter, esc, ctrl+c, up or y');
      return encodeKey(key, this.pane.emulator.modes);
    });
    return encoded.join('');
  }

  /** Returns the first result of `consult` that is not undefined. */
  consultPolicies<T>(consult: (policy: InputPolicy) => T | undefined): T | undefined {
    return this.policies
      .values()
      .map(consult)
      .find((result) => result !== undefined);
  }

  getControlError(): ApiError | undefined {
    return this.consultPolicies((policy) => policy.getControlError?.());
  }

  checkControl(): void {
    const error = this.getControlError();
    if (error) throw error;
  }

  typeText(text: string, source: InputSource = 'script'): void {
    this.write(text, 'utf8', source);
  }

  /**
   * Writes bytes that are not typed input: query replies, focus and wheel reports, and input accepted before a restart.
   */
  writeFromTerminal(data: Buffer | string): void {
    this.pane.pty?.write(data);
  }

  pressKeys(keys: readonly string[]): void {
    this.typeText(this.encodeKeys(keys));
  }

  prepareSubmit(): Promise<void> | undefined {
    return this.consultPolicies((policy) => policy.prepareSubmit?.());
  }

  /** `bytes` is Latin-1. */
  typeAsUser(bytes: string): void {
    const write = (): void => this.writeUserInput(bytes);
    const preparation = !this.pendingSubmit && this.submitsText(bytes) && this.prepareSubmit();
    if (preparation) {
      const writes: (() => void)[] = [];
      this.pendingSubmit = writes;
      preparation
        .then(() => {
          this.pendingSubmit = undefined;
          for (const pendingWrite of writes) pendingWrite();
        })
        .catch((error) => this.pane.pty && this.pane.printMessage(getErrorMessage(error)));
    }
    if (this.pendingSubmit) this.pendingSubmit.push(AsyncLocalStorage.bind(write));
    else write();
  }

  private submitsText(bytes: string): boolean {
    const keys = bytes.replace(PASTE, 'pasted');
    return ENTER.test(keys) && (this.pane.persisted.unsentLength > 0 || keys.replace(CONTROL_SEQUENCE, '') !== '');
  }

  private writeUserInput(bytes: string): void {
    if (this.deferredInput && this.deferredInput.bytes + bytes.length <= MAX_DEFERRED_BYTES) {
      this.deferredInput.writes.push(AsyncLocalStorage.bind(() => this.typeAsUser(bytes)));
      this.deferredInput.bytes += bytes.length;
      return;
    }
    this.write(bytes, 'latin1', 'user');
    if (this.pane.persisted.unsentLength > 0) this.lastUserInputMs = this.pane.clock.now();
  }

  /** Buffers user input while `job` runs and writes it afterwards, so that it is not interleaved with a prompt. */
  async runWithUserInputDeferred<T>(job: () => Promise<T>): Promise<T> {
    const deferredInput = { writes: [] as (() => void)[], bytes: 0 };
    this.deferredInput = deferredInput;
    try {
      return await job();
    } finally {
      this.deferredInput = undefined;
      if (this.pane.pty) for (const write of deferredInput.writes) write();
    }
  }

  /** Uses the input box if it is readable, and otherwise the characters typed since the last Enter. */
  get hasDraft(): boolean {
    const draft = this.pane.status.monitor.readDraft();
    if (draft === undefined) return this.pane.persisted.unsentLength > 0;
    // After a crash, the restored screen may lack the echo until the agent repaints.
    const lastInputMs = Math.max(this.lastUserInputMs, this.pane.lostOutput ? this.pane.startedMs : -Infinity);
    return (
      draft !== '' || (this.pane.persisted.unsentLength > 0 && this.pane.clock.now() - lastInputMs < ECHO_DELAY_MS)
    );
  }

  private write(data: string, encoding: 'utf8' | 'latin1', source: InputSource): void {
    const { pty, status, foreground, jobControl } = this.pane;
    for (const policy of this.policies) policy.checkWrite?.(source, ENTER.test(data), data);
    if (!pty) throw new ApiError('pane_send_failed', "the pane's program has ended");
    const { mayBeSuspended } = jobControl;
    if (!mayBeSuspended) status.monitor.recordInput(data);
    const { persisted } = this.pane;
    const previousLength = persisted.unsentLength;
    const keys = data.replace(PASTE, 'pasted');
    const unsentLength = this.computeUnsentLength(keys);
    if (source !== 'user' && previousLength === 0 && unsentLength > 0) {
      persisted.unsentLength = unsentLength;
      this.draftStarting.emit();
    }
    const hasEnter = ENTER.test(keys);
    if (!jobControl.routeInput({ keys, hasEnter, write: () => pty.write(Buffer.from(data, encoding)) })) {
      persisted.unsentLength = previousLength;
      throw new ApiError(
        'pane_send_failed',
        'the program is not reading its input and the write buffer is full; nothing was written',
      );
    }
    this.writeCount++;
    this.written.emit({ data, source });
    persisted.unsentLength = unsentLength;
    this.shellLine.recordKeys(keys);
    if (hasEnter) {
      if (!mayBeSuspended) status.recordSubmit();
      if (mayBeSuspended || !status.monitor.manifest) foreground.expectChange();
    }
    if (keys.includes('\x03')) this.interruptCount++;
  }

  private computeUnsentLength(keys: string): number {
    const { status } = this.pane;
    const isDialogAnswer = status.turns.state === 'blocked' && !status.isOverridden;
    const keysAfterReset = keys.replace(UP_TO_LINE_RESET, '');
    let unsentLength = keysAfterReset !== keys || isDialogAnswer ? 0 : this.pane.persisted.unsentLength;
    for (const character of isDialogAnswer ? '' : keysAfterReset.replace(CONTROL_SEQUENCE, '')) {
      unsentLength = Math.max(0, unsentLength + (character === '\x7f' ? -1 : 1));
    }
    return unsentLength;
  }
}
