/** Shows the attempts at one task side by side: first their summaries, then each changed file. */
import { clamp, sumBy } from '../../base/numbers.ts';
import { formatCount } from '../../base/text.ts';
import { findWorktreeAgent } from '../../client/send-back.ts';
import type { Result } from '../../protocol/methods.ts';
import { getPaneName } from '../../protocol/naming.ts';
import type { PaneInfo, Rect } from '../../protocol/records.ts';
import { toVisibleLines, wrapLine } from '../../screen/wrap.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createMutedSpan, createSpan, type Span } from '../draw/spans.ts';
import type { Colour } from '../draw/theme.ts';
import { buildPaneIcon, getStatusStyle } from '../labels.ts';
import {
  drawDialog,
  drawDivider,
  getDialogBounds,
  getListStep,
  isCancelKey,
  type Overlay,
} from '../overlays/overlay.ts';
import { promptForConfirmation } from '../overlays/questions.ts';
import { buildLineCounts } from './marks.ts';

type Attempt = Result<'task.compare'>['attempts'][number];
type Row = { left: Span[]; right?: Span[] };

const MIN_COLUMN_WIDTH = 34;
const COLUMN_GAP = 3;
const HEADER_ROWS = 5;
const MAX_ANSWER_LENGTH = 4000;
const PATCH_COLOURS: Record<string, Colour> = { '+': 'done', '-': 'blocked', '@': 'accent' };

const wrapRows = (text: string, width: number, getColour: (line: string) => Colour | undefined): Row[] =>
  toVisibleLines(text.trimEnd()).flatMap((line) =>
    wrapLine(line, width).map((row) => ({ left: [createSpan(row, getColour(line))] })),
  );

class Comparison implements Overlay {
  private attempts: Attempt[] = [];
  private answers: string[] = [];
  private selectedIndex = 0;
  /** Undefined on the page of summaries. */
  private file: string | undefined;
  private scrollTop = 0;
  private layout: { width: number; columns: Row[][] } | undefined;

  constructor(
    private readonly app: App,
    private readonly workspaceId: string,
  ) {}

  private get files(): string[] {
    return [...new Set(this.attempts.flatMap(({ files }) => files.map(({ path }) => path)))].sort();
  }

  async open(): Promise<void> {
    await this.loadPage(undefined);
    this.selectedIndex = Math.max(
      0,
      this.attempts.findIndex(({ workspace_id }) => workspace_id === this.workspaceId),
    );
    if (this.attempts.length > 1) this.app.setOverlay(this);
    else this.app.toasts.showNotice('This task has only one attempt');
  }

  draw(canvas: Canvas): void {
    const { attempts, file, files } = this;
    const area = drawDialog(canvas, {
      ...getDialogBounds(canvas),
      title: `Compare: ${attempts[0]?.status.task ?? ''}`,
      hints: [
        ['←→', 'attempt'],
        ['tab', 'file'],
        ['K', 'keep'],
        ['enter', 'go to'],
        ['↑↓', 'scroll'],
        ['esc', 'close'],
        ['r', 'refresh'],
      ],
    });
    const columnCount = clamp(
      Math.floor((area.width + COLUMN_GAP) / (MIN_COLUMN_WIDTH + COLUMN_GAP)),
      1,
      attempts.length,
    );
    const width = Math.max(2, Math.floor((area.width + COLUMN_GAP) / columnCount) - COLUMN_GAP);
    if (this.layout?.width !== width)
      this.layout = { width, columns: attempts.map((_, index) => this.buildRows(index, width)) };
    const { columns } = this.layout;
    const bodyHeight = area.height - HEADER_ROWS;
    this.scrollTop = clamp(this.scrollTop, 0, Math.max(0, ...columns.map(({ length }) => length - bodyHeight)));
    const page =
      file === undefined
        ? [createBoldSpan('Summary')]
        : [createMutedSpan(`${files.indexOf(file) + 1}/${files.length} `), createBoldSpan(file)];
    canvas.drawLine(area, 0, page, {
      right: [createMutedSpan(` attempt ${this.selectedIndex + 1} of ${attempts.length}`)],
    });
    for (const row of [1, HEADER_ROWS - 1]) drawDivider(canvas, area, row);
    const firstIndex = clamp(this.selectedIndex - (columnCount >> 1), 0, attempts.length - columnCount);
    for (let column = 0; column < columnCount; column++) {
      const index = firstIndex + column;
      const rect = { ...area, x: area.x + column * (width + COLUMN_GAP), width };
      if (column > 0)
        canvas.drawRule(
          { x: rect.x - 2, y: area.y + HEADER_ROWS, width: 1, height: Math.max(0, bodyHeight) },
          '│',
          'border',
          'dialog',
        );
      this.drawHeading(canvas, rect, index);
      for (const [row, { left, right }] of (columns[index] ?? [])
        .slice(this.scrollTop, this.scrollTop + bodyHeight)
        .entries())
        canvas.drawLine(rect, HEADER_ROWS + row, left, { right });
      canvas.addTarget({
        rect,
        onClick: () => {
          this.selectedIndex = index;
        },
        onWheel: (step) => {
          this.scrollTop += step * 3;
        },
      });
    }
  }

  handleKey(chord: string): unknown {
    const { app, attempts, files } = this;
    const attempt = attempts[this.selectedIndex] as Attempt;
    const pageStep = { tab: 1, 'shift+tab': -1 }[chord];
    const pages = [undefined, ...files];
    if (isCancelKey(chord) || chord === 'q') return app.setOverlay(undefined);
    if (pageStep) return this.loadPage(pages.at((pages.indexOf(this.file) + pageStep) % pages.length));
    if (chord === 'r') return this.loadPage(this.file);
    if (chord === 'shift+k') return this.confirmKeep(attempt);
    if (chord === 'enter') return this.showAttempt(attempt);
    this.selectedIndex = clamp(
      this.selectedIndex + ({ left: -1, h: -1, right: 1, l: 1 }[chord] ?? 0),
      0,
      attempts.length - 1,
    );
    this.scrollTop += getListStep(chord, true);
    return undefined;
  }

  private findAgent(attempt: Attempt): PaneInfo | undefined {
    return findWorktreeAgent(this.app.connection.state.panes, attempt);
  }

  private async loadPage(file: string | undefined): Promise<void> {
    const { connection } = this.app;
    const { attempts } = await connection.call('task.compare', { workspace_id: this.workspaceId, file });
    const readAnswer = async (attempt: Attempt): Promise<string> => {
      const target = file === undefined && this.findAgent(attempt)?.terminal_id;
      const reply = target
        ? await connection.call('agent.read', { target, source: 'turn' }).catch(() => undefined)
        : undefined;
      const answer = reply?.read.text.trim().replace(/\n{3,}/g, '\n\n') ?? '';
      return answer.length > MAX_ANSWER_LENGTH ? `…${answer.slice(-MAX_ANSWER_LENGTH)}` : answer;
    };
    const answers = await Promise.all(attempts.map(readAnswer));
    Object.assign(this, { attempts, answers, file, scrollTop: 0, layout: undefined });
    this.selectedIndex = Math.min(this.selectedIndex, attempts.length - 1);
  }

  private drawHeading(canvas: Canvas, rect: Rect, index: number): void {
    const attempt = this.attempts[index] as Attempt;
    const agent = this.findAgent(attempt);
    const isSelected = index === this.selectedIndex;
    const bg = isSelected ? 'selection' : undefined;
    const agentSpans = agent
      ? [
          ...buildPaneIcon(agent),
          createSpan(getPaneName(agent)),
          createSpan(` ${getStatusStyle(agent).label}`, getStatusStyle(agent).colour),
        ]
      : [createMutedSpan('no agent')];
    const counts = {
      added: sumBy(attempt.files, ({ added = 0 }) => added),
      removed: sumBy(attempt.files, ({ removed = 0 }) => removed),
    };
    canvas.drawLine(rect, 2, [createSpan(isSelected ? '▎' : ' ', 'accent'), ...agentSpans], {
      bg,
      right: buildLineCounts(counts),
    });
    canvas.drawLine(rect, 3, [createSpan(isSelected ? '▎' : ' ', 'accent'), createMutedSpan(attempt.branch)], { bg });
  }

  private buildRows(index: number, width: number): Row[] {
    const { files, patch } = this.attempts[index] as Attempt;
    if (this.file !== undefined) {
      if (!patch) return [{ left: [createMutedSpan('Unchanged')] }];
      return wrapRows(
        patch.slice(Math.max(0, patch.search(/^(@@|Binary)/m))),
        width,
        (line) => PATCH_COLOURS[line[0] ?? ''],
      );
    }
    const fileRows = files.map((file) => ({
      left: [createSpan(file.path)],
      right: file.added === undefined ? [createMutedSpan(' binary ')] : buildLineCounts(file),
    }));
    const answer = this.answers[index];
    return [
      { left: [createMutedSpan(`${formatCount(files.length, 'file')} changed`)] },
      ...fileRows,
      ...(answer
        ? [...wrapRows('\nLast turn', width, () => 'muted'), ...wrapRows(answer, width, () => undefined)]
        : []),
    ];
  }

  private async showAttempt({ path }: Attempt): Promise<void> {
    await this.app.connection.call('worktree.open', { workspace_id: this.workspaceId, path, focus: true });
    this.app.setOverlay(undefined);
  }

  private confirmKeep(attempt: Attempt): void {
    const { app } = this;
    const otherCount = formatCount(this.attempts.length - 1, 'other attempt');
    const question = `Keep ${attempt.branch}, and end ${otherCount}? Their agents stop and their checkouts are removed. Their work stays on their branches.`;
    promptForConfirmation(app, 'Keep this attempt', question, async () => {
      await this.showAttempt(attempt);
      const { others } = await app.connection.call('task.keep', { cwd: attempt.path, path: attempt.path });
      const problems = others.flatMap(({ branch, reason }) => (reason ? [`${branch} was not removed: ${reason}`] : []));
      if (problems.length > 0) throw new Error(problems.join('; '));
      app.toasts.showNotice(`Kept ${attempt.branch}`);
    });
  }
}

export const openComparison = (app: App, { workspace_id }: Pick<PaneInfo, 'workspace_id'>): Promise<void> =>
  new Comparison(app, workspace_id).open();
