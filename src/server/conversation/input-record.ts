/** What was last typed into an agent: a prompt, a refusal or an interrupt. It is evidence where a transcript has none. */
import { isUtf8 } from 'node:buffer';
import type { Outcome } from '../../protocol/status.ts';
import { INTERRUPT_KEYS } from '../agents/permission-policy.ts';
import type { Pane } from '../pane/pane.ts';

const MAX_TYPED_LENGTH = 1024 * 1024;
const CONTROL_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)/g;
/** A turn that ends later than this has gone on in spite of the key. */
const INTERRUPT_EFFECT_MS = 5000;
const DENIAL_EFFECT_MS = 60_000;

/** Whether `data` ends with Enter, in the legacy or the kitty encoding. A line feed only adds a line to a prompt. */
const isEnter = (data: string): boolean => /(?:(?<!\x1b)\r|\x1b\[13(?:;1(?::1)?)?u)$/.test(data.slice(-16));

export class InputRecord {
  /** The time of the last Enter outside a turn. */
  lastEnterMs = 0;
  private typedText = '';
  private lastStop: { outcome: Outcome; expiresMs: number } | undefined;

  /** `onPrompt` receives the texts that a submitted prompt may be. */
  constructor(
    private readonly pane: Pane,
    private readonly onPrompt: (texts: string[]) => void,
  ) {
    pane.input.written.on(({ data }) => {
      if (!pane.status.isAgent) return;
      if (pane.status.turns.state === 'blocked') this.recordAnswer(data);
      else this.recordKeys(data);
    });
  }

  /** How the running turn was stopped from the keyboard, if it was. */
  get stopOutcome(): Outcome | undefined {
    return this.lastStop && Date.now() < this.lastStop.expiresMs ? this.lastStop.outcome : undefined;
  }

  clearStop(): void {
    this.lastStop = undefined;
  }

  private recordAnswer(data: string): void {
    const choices = this.pane.status.detectedStatus.dialog?.choices ?? [];
    const choice =
      isEnter(data) && !/^n/i.test(data) ? choices.find(({ selected }) => selected) : choices[Number(data) - 1];
    if (choice?.rejects || INTERRUPT_KEYS.test(data) || /^n\r?$/i.test(data))
      this.lastStop = { outcome: 'denied', expiresMs: Date.now() + DENIAL_EFFECT_MS };
    else if (choice) this.clearStop();
  }

  private recordKeys(data: string): void {
    const { status } = this.pane;
    if (INTERRUPT_KEYS.test(data)) {
      if (status.turns.running && !this.stopOutcome)
        this.lastStop = { outcome: 'interrupted', expiresMs: Date.now() + INTERRUPT_EFFECT_MS };
      return;
    }
    // Users' bytes arrive as Latin-1.
    const text =
      /^[\0-\xff]*$/.test(data) && isUtf8(Buffer.from(data, 'latin1')) ? Buffer.from(data, 'latin1').toString() : data;
    const newText = text.replace(CONTROL_SEQUENCE, '');
    this.typedText = (this.typedText + newText).slice(-MAX_TYPED_LENGTH);
    if (!isEnter(data)) return;
    const draft = status.monitor.readDraft() ?? '';
    const texts = [this.typedText, draft + newText];
    this.typedText = '';
    if (!status.turns.running) this.lastEnterMs = Date.now();
    this.onPrompt(texts.map((prompt) => prompt.trim()).filter(Boolean));
  }
}
