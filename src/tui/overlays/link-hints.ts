/** Labels the links, paths and hashes on a pane's screen. Typing a label copies its target, or with shift opens it. */
import { unescape as percentDecode } from 'node:querystring';
import { POPUP_ID } from '../../protocol/view.ts';
import { isBefore, type Point } from '../../screen/text/transcript.ts';
import { findLineEdge, listTokens, readLogicalLine, type Token } from '../../screen/text/words.ts';
import { editPath, openUrl } from '../actions/external-programs.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import { intersectRects } from '../draw/grid.ts';
import { createSpan } from '../draw/spans.ts';
import type { Scrollback } from '../history/scrollback.ts';
import { isCancelKey, type Mode, type Overlay } from './overlay.ts';
import { Popup } from './popup.ts';

interface Target extends Omit<Token, 'index'> {
  start: Point;
}

const LABEL_LETTERS = [...'asdfjklghwertyuiopzxcvbnm'];
const HASH = /^(?=.*\d)([\da-f]{7,64}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/i;
/** A wrapped link may extend beyond the view. */
const MARGIN_LINES = 50;

/** Returns the targets from the bottom of the view upwards. */
function listTargets({ transcript, top, height }: Scrollback): Target[] {
  const targets: Target[] = [];
  const linkedCells = new Set<string>();
  for (let line = top; line < top + height; line++) {
    let [x, previousLink]: [number, string?] = [0];
    for (const { link, width } of transcript.getRow(line)) {
      if (link && link !== previousLink) targets.push({ kind: 'url', text: link, start: { line, x } });
      for (let offset = 0; link && offset < width; offset++) linkedCells.add(`${line},${x + offset}`);
      [x, previousLink] = [x + width, link];
    }
  }
  for (let line = top; line < top + height; line = findLineEdge(transcript, line, 1) + 1) {
    const logicalLine = readLogicalLine(transcript, line);
    for (const { kind, text, index } of listTokens(logicalLine.text)) {
      const start = logicalLine.points[index] as Point;
      const isVisible = start.line >= top && start.line < top + height && !linkedCells.has(`${start.line},${start.x}`);
      if (isVisible && (kind !== 'word' || HASH.test(text))) targets.push({ kind, text, start });
    }
  }
  return targets.sort((a, b) => (isBefore(a.start, b.start) ? 1 : -1));
}

/** No label is a prefix of another, and the first ones are the shortest. */
export function generateLabels(count: number): string[] {
  let labels = LABEL_LETTERS;
  while (labels.length < count) {
    const index = labels.findLastIndex((label) => label.length === labels[0]?.length);
    labels = [...labels.toSpliced(index, 1), ...LABEL_LETTERS.map((letter) => labels[index] + letter)];
  }
  return labels;
}

class LinkHints implements Overlay {
  readonly mode: Mode = {
    name: 'links',
    hints: [
      ['a-z', 'copy'],
      ['A-Z', 'open'],
      ['esc', 'cancel'],
    ],
  };
  private readonly labelsByText = new Map<string, string>();
  private typedLabel = '';

  constructor(
    private readonly app: App,
    private readonly paneId: string,
    private readonly view: Scrollback,
    private readonly targets: Target[],
  ) {
    const texts = new Set(targets.map(({ text }) => text));
    const labels = generateLabels(texts.size);
    for (const text of texts) this.labelsByText.set(text, labels[this.labelsByText.size] as string);
  }

  draw(canvas: Canvas): void {
    const { app, view } = this;
    const popup = this.paneId === POPUP_ID ? new Popup(app) : undefined;
    popup?.draw(canvas);
    const paneRect = (popup ?? app.display.focusedView)?.rect;
    if (!paneRect) return;
    const rect = popup ? paneRect : intersectRects(paneRect, app.regions.paneArea);
    // The snapshot is drawn, so that new output does not move the text away from its label.
    const top = view.top + rect.y - paneRect.y;
    const rows = Array.from({ length: rect.height }, (_, y) => view.transcript.getRow(top + y));
    canvas.addSurface({ rect, getRows: () => rows, skippedColumns: rect.x - paneRect.x });
    for (const { text, start } of this.targets) {
      const label = this.labelsByText.get(text) as string;
      const x = Math.min(paneRect.x + start.x, paneRect.x + paneRect.width - label.length);
      if (!label.startsWith(this.typedLabel) || x < rect.x) continue;
      canvas.drawLine({ ...rect, x, width: label.length }, start.line - top, [
        createSpan(label, 'onAccent', { bg: 'working', bold: true }),
      ]);
    }
  }

  handleKey(chord: string): unknown {
    const { app } = this;
    if (isCancelKey(chord) || chord === 'q') return app.setOverlay(undefined);
    const [, shift, letter] = /^(shift\+)?([a-z])$/.exec(chord) ?? [];
    const typedLabel = letter ? this.typedLabel + letter : '';
    const target = this.targets.find(({ text }) => this.labelsByText.get(text)?.startsWith(typedLabel));
    this.typedLabel = target ? typedLabel : '';
    if (!target || this.labelsByText.get(target.text) !== typedLabel) return undefined;
    app.setOverlay(undefined);
    return shift ? this.openTarget(target) : app.copyText(target.text);
  }

  /** A pane's text chooses the URL, so no scheme that starts another application is opened. */
  private openTarget({ kind, text }: Target): unknown {
    const filePath = /^file:\/\/[^/]*(\/[^#?]*)/.exec(text)?.[1];
    if (kind === 'path' || filePath) return editPath(this.app, filePath ? percentDecode(filePath) : text);
    return /^https?:\/\//i.test(text) ? openUrl(this.app, text) : this.app.copyText(text);
  }
}

export async function pickLink(app: App, paneId: string): Promise<void> {
  const view = app.historyViews.get(paneId)?.scrollback ?? app.historyViews.createScrollback(paneId);
  await view.transcript.loadLines(view.top - MARGIN_LINES, view.top + view.height + MARGIN_LINES);
  const targets = listTargets(view);
  if (targets.length > 0) app.setOverlay(new LinkHints(app, paneId, view, targets));
  else app.toasts.showNotice('No link, path or hash is on screen');
}
