/** Copy mode: vi key bindings for a scrollback. */

import { formatKey, type Key } from '../../screen/input/key.ts';
import { toPhysicalKey } from '../../screen/input/layouts.ts';
import {
  findCharacterInLine,
  findNextWord,
  findParagraphEdge,
  findTextEdge,
  findWordEdge,
  MAX_MOTION_LINES,
} from '../../screen/text/motions.ts';
import { findMatch } from '../../screen/text/search.ts';
import type { Point } from '../../screen/text/transcript.ts';
import { TextField } from '../overlays/text-field.ts';
import { copyOutput, jumpToPrompt, type PromptHost } from './prompts.ts';
import type { Scrollback, SelectionKind } from './scrollback.ts';

export interface CopyModeHost extends PromptHost {
  exit(): void;
}

type Step = 1 | -1;

const MAX_REPEAT_COUNT = 9999;
const KEY_ALIASES: Record<string, string> = {
  left: 'h',
  down: 'j',
  up: 'k',
  right: 'l',
  home: '0',
  end: '$',
  pageup: 'ctrl+b',
  pagedown: 'ctrl+f',
  space: 'v',
  enter: 'y',
  'ctrl+c': 'q',
};

const MOTIONS: Record<string, (view: Scrollback) => Point> = {
  h: ({ point }) => ({ ...point, x: point.x - 1 }),
  l: ({ point, transcript }) => ({
    ...point,
    x: point.x + (transcript.getCells(point.line)[point.x + 1] === '' ? 2 : 1),
  }),
  j: ({ point }) => ({ ...point, line: point.line + 1 }),
  k: ({ point }) => ({ ...point, line: point.line - 1 }),
  w: ({ transcript, point }) => findNextWord(transcript, point, false),
  e: ({ transcript, point }) => findWordEdge(transcript, point, false, 1),
  b: ({ transcript, point }) => findWordEdge(transcript, point, false, -1),
  'shift+w': ({ transcript, point }) => findNextWord(transcript, point, true),
  'shift+e': ({ transcript, point }) => findWordEdge(transcript, point, true, 1),
  'shift+b': ({ transcript, point }) => findWordEdge(transcript, point, true, -1),
  '0': ({ point }) => ({ ...point, x: 0 }),
  '^': ({ transcript, point }) => findTextEdge(transcript, point, -1),
  $: ({ transcript, point }) => findTextEdge(transcript, point, 1),
  '{': ({ transcript, point }) => findParagraphEdge(transcript, point, -1),
  '}': ({ transcript, point }) => findParagraphEdge(transcript, point, 1),
  g: ({ transcript }) => ({ line: transcript.firstLine, x: 0 }),
  'shift+g': ({ transcript }) => ({ line: transcript.lastLine, x: 0 }),
  'shift+h': ({ top }) => ({ line: top, x: 0 }),
  'shift+m': ({ top, height }) => ({ line: top + Math.floor(height / 2), x: 0 }),
  'shift+l': ({ top, height }) => ({ line: top + height - 1, x: 0 }),
};

const SCROLLS: Record<string, (height: number) => number> = {
  'ctrl+y': () => -1,
  'ctrl+e': () => 1,
  'ctrl+u': (height) => -Math.ceil(height / 2),
  'ctrl+d': (height) => Math.ceil(height / 2),
  'ctrl+b': (height) => -Math.max(1, height - 1),
  'ctrl+f': (height) => Math.max(1, height - 1),
};

const SELECTIONS: Record<string, SelectionKind> = { v: 'characters', 'shift+v': 'lines', 'ctrl+v': 'block' };

export class CopyMode {
  /** The search being typed. */
  search: { field: TextField; step: Step } | undefined;
  private searchStep: Step = -1;
  private repeatCount = 0;
  /** A pending `f`, `F`, `t` or `T` key, whose target character is the next key. */
  private pendingFindKey: Key | undefined;

  constructor(private readonly host: CopyModeHost) {}

  async handleKey(view: Scrollback, typedKey: Key): Promise<void> {
    const key = toPhysicalKey(typedKey);
    const chord = KEY_ALIASES[formatKey(key)] ?? formatKey(key);
    if (this.search) return this.handleSearchKey(view, typedKey, this.search);
    if (this.pendingFindKey) return this.findCharacter(view, typedKey, this.pendingFindKey);
    if (/^\d$/.test(key.text ?? '') && (this.repeatCount > 0 || chord !== '0')) {
      this.repeatCount = Math.min(this.repeatCount * 10 + Number(key.text), MAX_REPEAT_COUNT);
      return;
    }
    const repeatCount = this.repeatCount || 1;
    this.repeatCount = 0;
    const [motion, scroll, kind] = [MOTIONS[chord], SCROLLS[chord], SELECTIONS[chord]];
    if (motion) {
      for (let iteration = 0; iteration < repeatCount; iteration++) {
        await view.transcript.loadLines(view.point.line - MAX_MOTION_LINES, view.point.line + MAX_MOTION_LINES + 1);
        await view.moveTo(motion(view));
      }
    } else if (scroll) {
      const lines = scroll(view.height) * repeatCount;
      const target = { ...view.point, line: view.point.line + lines };
      await view.scroll(lines);
      if (Math.abs(lines) > repeatCount) await view.moveTo(target);
    } else if (chord === '[' || chord === ']') {
      await jumpToPrompt(this.host, view, chord === '[' ? -repeatCount : repeatCount);
    } else if (kind) {
      const { selection, point } = view;
      view.selection = selection?.kind === kind ? undefined : { anchor: selection?.anchor ?? point, kind };
    } else {
      await this.runCommand(view, chord, key);
    }
  }

  private async runCommand(view: Scrollback, chord: string, key: Key): Promise<void> {
    if (/^(shift\+)?[ft]$/.test(chord)) {
      this.pendingFindKey = key;
    } else if (chord === '/' || chord === '?') {
      this.search = { field: new TextField(), step: chord === '/' ? 1 : -1 };
    } else if (chord === 'n' || chord === 'shift+n') {
      await this.findNext(view, key.shift ? (-this.searchStep as Step) : this.searchStep);
    } else if (chord === 'c') {
      if (await copyOutput(this.host, view.transcript, view.point.line)) this.host.exit();
    } else if (chord === 'o' && view.selection) {
      const { anchor } = view.selection;
      view.selection.anchor = view.point;
      await view.moveTo(anchor);
    } else if (chord === 'y' || chord === 'shift+y') {
      if (key.text) view.selection ??= { anchor: view.point, kind: 'lines' };
      this.host.copy(await view.getSelectedText());
      this.host.exit();
    } else if (chord === 'escape' && view.selection) {
      view.selection = undefined;
    } else if (chord === 'escape' || chord === 'q') {
      this.host.exit();
    }
  }

  private async findCharacter(view: Scrollback, { text }: Key, { name, shift }: Key): Promise<void> {
    this.pendingFindKey = undefined;
    if (text) await view.moveTo(findCharacterInLine(view.transcript, view.point, text, shift ? -1 : 1, name === 't'));
  }

  private async handleSearchKey(
    view: Scrollback,
    key: Key,
    { field, step }: { field: TextField; step: Step },
  ): Promise<void> {
    const chord = formatKey(key);
    const isCancelled = chord === 'escape' || chord === 'ctrl+c';
    if (isCancelled || chord === 'enter') this.search = undefined;
    else field.handleKey(key);
    if (chord !== 'enter') {
      view.query = isCancelled ? '' : field.value;
      return;
    }
    view.query = field.value || view.query;
    this.searchStep = step;
    await this.findNext(view, step);
  }

  private async findNext(view: Scrollback, step: Step): Promise<void> {
    if (!view.query) return;
    const match = await findMatch(view.transcript, view.point, view.query, step);
    if (!match) return this.host.showNotice(`No match for “${view.query}”`);
    const isInView = match.line >= view.top && match.line < view.top + view.height;
    if (!isInView) await view.scroll(match.line - Math.floor(view.height / 2) - view.top);
    await view.moveTo(match);
  }
}
