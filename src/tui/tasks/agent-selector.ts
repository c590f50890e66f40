/** A row of agent kinds. The one under the cursor is selected, until the space bar marks some. */
import { clamp } from '../../base/numbers.ts';
import type { Key } from '../../screen/input/key.ts';
import { createMutedSpan, createSpan, measureSpans, type Span } from '../draw/spans.ts';

export class AgentSelector {
  private cursorIndex: number;
  /** The number of attempts by each marked kind. */
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly kinds: string[],
    initialKinds: string[] = [],
  ) {
    // Several attempts cost several times as much, so they are never the default.
    this.cursorIndex = Math.max(0, kinds.indexOf(initialKinds[0] ?? ''));
  }

  get selectedKinds(): string[] {
    return this.kinds.flatMap((kind) => Array<string>(this.getCount(kind)).fill(kind));
  }

  /** A digit sets the number of attempts, and a letter moves to the next kind that starts with it. */
  handleKey(chord: string, { text = '' }: Key): void {
    const { kinds, counts, cursorIndex } = this;
    const kind = kinds[cursorIndex];
    if (kind === undefined) return;
    if (text === ' ' || /^\d$/.test(text)) {
      const count = text === ' ' ? Number(!counts.has(kind)) : Number(text);
      if (count > 0) counts.set(kind, count);
      else counts.delete(kind);
    } else if (text) {
      const indexes = kinds.flatMap((candidate, index) => (candidate.startsWith(text) ? [index] : []));
      this.cursorIndex = indexes.find((index) => index > cursorIndex) ?? indexes[0] ?? cursorIndex;
    } else this.cursorIndex = clamp(cursorIndex + ({ left: -1, right: 1 }[chord] ?? 0), 0, kinds.length - 1);
  }

  /** Without the focus, a row that does not fit has only the selected kinds. With it, the row scrolls to the cursor. */
  buildSpans(width: number, isFocused: boolean): Span[] {
    if (this.kinds.length === 0) return [createMutedSpan('None is installed')];
    const items = this.kinds.map((kind, index) => {
      const count = this.getCount(kind);
      const mark = this.counts.size > 0 ? `[${count > 1 ? count : count ? 'x' : ' '}]` : count ? '(•)' : '( )';
      const bg = isFocused && index === this.cursorIndex ? 'selection' : undefined;
      return [createSpan(`${mark} ${kind}`, count ? 'text' : 'muted', { bold: count > 0, bg }), createSpan('  ')];
    });
    if (measureSpans(items.flat()) - 2 <= width) return items.flat().slice(0, -1);
    if (!isFocused)
      return items
        .filter((_, index) => this.getCount(this.kinds[index] as string))
        .flat()
        .slice(0, -1);
    let firstIndex = 0;
    while (firstIndex < this.cursorIndex && measureSpans(items.slice(firstIndex, this.cursorIndex + 1).flat()) >= width)
      firstIndex++;
    return [createMutedSpan(firstIndex > 0 ? '… ' : ''), ...items.slice(firstIndex).flat().slice(0, -1)];
  }

  private getCount(kind: string): number {
    return this.counts.size > 0 ? (this.counts.get(kind) ?? 0) : Number(kind === this.kinds[this.cursorIndex]);
  }
}
