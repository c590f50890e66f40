/** A list of choices filtered by a typed query. */
import { clamp } from '../../base/numbers.ts';
import type { Key } from '../../screen/input/key.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createMutedSpan, createSpan, type Span } from '../draw/spans.ts';
import { rankItems } from './fuzzy.ts';
import { drawDialog, drawDivider, extendToBorder, getListStep, isCancelKey, type Overlay } from './overlay.ts';
import { TextField } from './text-field.ts';

export interface Choice {
  label: string;
  icon?: Span[];
  detail?: string | undefined;
  /** The choice's key binding or its kind. */
  annotation?: Span;
  /** Extra text that the query matches but that is not displayed. */
  alias?: string;
  onSelect(): unknown;
}

const WIDTH = 84;
const MAX_ROWS = 18;
const MIN_ROWS = 3;
const FIELD_ROWS = 2;

export class Picker implements Overlay {
  private readonly field = new TextField();
  private matches: Choice[];
  private selectedIndex = 0;
  private scrollTop = 0;

  constructor(
    private readonly app: App,
    private readonly title: string,
    private readonly choices: Choice[],
    private readonly emptyMessage = 'Nothing to choose from.',
  ) {
    this.matches = choices;
  }

  draw(canvas: Canvas): void {
    const height = clamp(this.choices.length, MIN_ROWS, MAX_ROWS) + FIELD_ROWS + 2;
    const area = drawDialog(canvas, {
      title: this.title,
      width: WIDTH,
      height,
      hints: [
        ['enter', 'choose'],
        ['↑↓', 'move'],
        ['esc', 'close'],
      ],
    });
    const rowCount = area.height - FIELD_ROWS;
    canvas.addTarget({ rect: area, onWheel: (step) => this.moveSelection(step) });
    this.field.draw(canvas, area, 0, [createBoldSpan('› ', 'accent')], 'Type to search');
    drawDivider(canvas, area, 1);
    this.scrollTop = clamp(this.scrollTop, this.selectedIndex - rowCount + 1, this.selectedIndex);
    if (this.matches.length === 0)
      canvas.drawLine(area, FIELD_ROWS, [createMutedSpan(this.choices.length > 0 ? 'No match.' : this.emptyMessage)]);
    for (const [row, choice] of this.matches.slice(this.scrollTop, this.scrollTop + rowCount).entries()) {
      const isSelected = this.scrollTop + row === this.selectedIndex;
      const { label, icon = [], detail, annotation } = choice;
      const left = [
        createSpan(isSelected ? '▎' : ' ', 'accent'),
        ...(icon.length > 0 ? icon : [createSpan('  ')]),
        createSpan(label, 'text', { bold: isSelected }),
        createMutedSpan(detail ? `  ${detail}` : ''),
      ];
      const right = annotation ? [createSpan(' '), annotation, createSpan(' ')] : [];
      canvas.drawLine(extendToBorder(area), FIELD_ROWS + row, left, {
        right,
        bg: isSelected ? 'selection' : undefined,
        onClick: () => this.selectChoice(choice),
      });
    }
  }

  handleKey(chord: string, key: Key): unknown {
    const step = getListStep(chord, false);
    if (isCancelKey(chord)) return this.app.setOverlay(undefined);
    if (chord === 'enter') return this.selectChoice(this.matches[this.selectedIndex]);
    if (step) return this.moveSelection(step);
    this.field.handleKey(key);
    return this.filterChoices();
  }

  paste(text: string): void {
    this.field.insert(text);
    this.filterChoices();
  }

  private moveSelection(step: number): void {
    this.selectedIndex = clamp(this.selectedIndex + step, 0, this.matches.length - 1);
  }

  private filterChoices(): void {
    this.matches = rankItems(
      this.choices,
      this.field.value,
      ({ label, detail = '', alias = '' }) => `${label} ${detail} ${alias}`,
    );
    this.selectedIndex = 0;
  }

  private selectChoice(choice: Choice | undefined): unknown {
    if (choice) this.app.setOverlay(undefined);
    return choice?.onSelect();
  }
}
