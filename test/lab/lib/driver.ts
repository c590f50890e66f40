/**
 * The API that scenarios call. Every marker follows from a known event: a key that the driver sent, or an event of the
 * mock server. The agent's screen matchers only locate the first complete frame after that event.
 */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Recorder } from './recorder.ts';
import type { Agent, KeyBinding, Keys, MatcherName, MockEvent, Options, ScreenMatcher, StateLabel } from './types.ts';

const KEY_SEQUENCES: Record<string, string> = {
  enter: '\r',
  esc: '\x1b',
  tab: '\t',
  'shift-tab': '\x1b[Z',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  'page-up': '\x1b[5~',
  'page-down': '\x1b[6~',
};
const MIN_STATE_SECONDS = 1.6;
/** Output chunks that are closer together than this belong to one repaint. */
const REPAINT_GAP_SECONDS = 0.008;
const KEY_INTERVAL_MS = 250;
const POLL_INTERVAL_MS = 30;
const TIMEOUT_MS = 40_000;

const encodeKey = (key: string) =>
  KEY_SEQUENCES[key] ?? (/^ctrl-[a-z]$/.test(key) ? String.fromCharCode(key.charCodeAt(5) - 96) : key);
const matchesFrame = (matcher: ScreenMatcher, frame: Frame) =>
  matcher instanceof RegExp ? matcher.test(frame.text) : matcher(frame.text, frame);

export class Driver {
  readonly agent: Agent;
  readonly options: Options;
  readonly #recorder: Recorder;
  readonly #logFile: string;
  #nextEventIndex = 0;

  constructor(agent: Agent, recorder: Recorder, logFile: string, options: Options) {
    this.agent = agent;
    this.options = options;
    this.#recorder = recorder;
    this.#logFile = logFile;
  }

  getKeys(binding: KeyBinding): Keys {
    const keys = this.agent.keys?.[binding];
    if (!keys) throw new Error(`the agent does not define keys.${binding}`);
    return keys;
  }

  getMatcher(name: MatcherName): ScreenMatcher {
    const matcher = this.agent.screenMatchers[name];
    if (!matcher) throw new Error(`the agent does not define screenMatchers.${name}`);
    return matcher;
  }

  // Input that does not change the label

  sleepSeconds(seconds = MIN_STATE_SECONDS): Promise<void> {
    return sleep(seconds * 1000);
  }

  async typeText(text: string): Promise<void> {
    for (const chunk of this.agent.typesInOneWrite ? [text] : (text.match(/.{1,3}/gsu) ?? [])) {
      this.#recorder.sendInput(chunk);
      await sleep(25);
    }
  }

  async pressKeys(keys: Keys): Promise<void> {
    for (const [index, key] of [keys].flat().entries()) {
      if (index > 0) await sleep(KEY_INTERVAL_MS);
      this.#recorder.sendInput(encodeKey(key));
    }
  }

  pasteText(text: string): void {
    this.#recorder.sendInput(`\x1b[200~${text}\x1b[201~`);
  }

  /** The label is `any` until the agent has repainted at the new size. */
  async resizeTerminal(cols: number, rows: number): Promise<void> {
    const { label } = this.#recorder.lastMarker;
    this.addMarker('any');
    this.#recorder.resizeTerminal(cols, rows);
    await sleep(400);
    this.addMarker(label, (await this.waitForFrame(() => true, this.#recorder.frames.at(-1)?.time)).time);
  }

  // Observation

  async #waitUntil<Result>(description: string, findResult: () => Result | undefined): Promise<Result> {
    const deadlineMs = Date.now() + TIMEOUT_MS;
    for (;;) {
      const result = findResult();
      if (result) return result;
      if (this.#recorder.hasExited) throw new Error(`the agent exited before ${description}`);
      if (Date.now() > deadlineMs) throw new Error(`timed out after ${TIMEOUT_MS} ms waiting for ${description}`);
      await sleep(POLL_INTERVAL_MS);
    }
  }

  /** Returns the next event that has this `type` and these `fields`, with its `time` in the recording. */
  waitForMockEvent(type: MockEvent['type'], fields: object = {}): Promise<MockEvent & { time: number }> {
    const expectedFields = Object.entries({ type, ...fields });
    return this.#waitUntil(`mock event ${type} ${JSON.stringify(fields)}`, () => {
      for (const line of readFileSync(this.#logFile, 'utf8').split('\n').slice(this.#nextEventIndex, -1)) {
        this.#nextEventIndex += 1;
        const event = JSON.parse(line);
        if (event.type === 'error') throw new Error(`mock server: ${event.message}`);
        if (expectedFields.every(([key, value]) => event[key] === value)) {
          return { ...event, time: this.#recorder.convertEpochTime(event.at) };
        }
      }
    });
  }

  /** Returns the first complete frame at or after `startTime` that `matcher` accepts. */
  waitForFrame(matcher: ScreenMatcher, startTime = this.#recorder.lastMarker.time): Promise<Frame> {
    const { frames } = this.#recorder;
    const isComplete = (frame: Frame, index: number) => {
      const nextTime = frames[index + 1]?.time ?? this.#recorder.getTime() - 0.05;
      return !frame.isPartial && nextTime - frame.time > REPAINT_GAP_SECONDS;
    };
    return this.#waitUntil(`a frame that matches ${matcher}`, () =>
      frames.find(
        (frame, index) => frame.time >= startTime && isComplete(frame, index) && matchesFrame(matcher, frame),
      ),
    );
  }

  // Markers

  addMarker(label: StateLabel, time?: number): void {
    this.#recorder.addMarker(label, time);
  }

  /** Adds a marker at the first frame after the last marker that `matcher` accepts. */
  async waitForState(label: 'idle' | 'working'): Promise<void>;
  async waitForState(label: StateLabel, matcher: ScreenMatcher): Promise<void>;
  async waitForState(label: StateLabel, matcher = this.getMatcher(label as MatcherName)): Promise<void> {
    this.addMarker(label, (await this.waitForFrame(matcher)).time);
  }

  /** Waits until the current state has lasted MIN_STATE_SECONDS, then presses `keys`. The last key ends the state. */
  async triggerTransition(keys: Keys): Promise<void> {
    const sequence = [keys].flat();
    const { label, time } = this.#recorder.lastMarker;
    if (label !== 'any') await this.sleepSeconds(Math.max(0, time + MIN_STATE_SECONDS - this.#recorder.getTime()));
    for (const key of sequence.slice(0, -1)) {
      await this.pressKeys(key);
      await sleep(KEY_INTERVAL_MS);
    }
    this.addMarker('any');
    await this.pressKeys(sequence.slice(-1));
  }

  // Composite steps

  /** Marks `idle` at the first input box that the agent's startup does not erase again. */
  async waitUntilReady(): Promise<void> {
    const matcher = this.getMatcher('idle');
    await this.waitForFrame(matcher);
    await this.sleepSeconds(0.6);
    const lastMismatch = this.#recorder.frames.findLast((frame) => !frame.isPartial && !matchesFrame(matcher, frame));
    this.addMarker('idle', (await this.waitForFrame(matcher, lastMismatch?.time)).time);
  }

  /** Marks `any` at Enter, and `working` once the model request has arrived and the state is painted. */
  async submitPrompt(prompt: string): Promise<void> {
    await this.typeText(prompt);
    await this.sleepSeconds(0.4);
    await this.triggerTransition('enter');
    await this.waitForMockEvent('request');
    await this.waitForState('working');
  }

  /** Marks `any` at the tool call, and `blocked` once the dialog is painted. */
  async waitForDialog(action: string, matcher = this.getMatcher(action as MatcherName)): Promise<void> {
    this.addMarker('any', (await this.waitForMockEvent('call', { action })).time);
    await this.waitForState('blocked', matcher);
  }

  /** Marks `any` at the last key, and `working` once that is painted. */
  async approveDialog(keys = this.getKeys('approve')): Promise<void> {
    await this.triggerTransition(keys);
    await this.waitForState('working');
  }

  async interruptTurn(): Promise<void> {
    await this.triggerTransition(this.getKeys('interrupt'));
    await this.waitForState('idle');
  }

  /** Marks `any` at the last byte of the reply, and `idle` once that is painted. */
  async waitForTurnEnd(): Promise<void> {
    this.addMarker('any', (await this.waitForMockEvent('done')).time);
    await this.waitForState('idle');
    await this.sleepSeconds();
  }
}
