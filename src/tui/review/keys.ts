/** The review's commands. The hints, the key list and the key handler all derive from them. */
import type { ReviewItem } from '../../protocol/review-items.ts';
import type { ReviewOverlay } from './review.ts';

export interface ReviewCommand {
  /** For a pair of commands, the first chord runs with step 1 and the second with step -1. */
  chords: string[];
  keyLabel: string;
  description: string;
  /** Returns the hint, if the command is worth one now. */
  getHint?(overlay: ReviewOverlay): string | false | undefined;
  run(overlay: ReviewOverlay, step: number): unknown;
}

const isChange = (item: ReviewItem | undefined): boolean =>
  item?.type === 'line' && (item.line.kind === 'added' || item.line.kind === 'removed');
const isOnComment = ({ list }: ReviewOverlay): boolean => list.selectedItem?.type === 'comment';

/** In the order of their hints, of which a narrow screen shows only the first. */
export const REVIEW_COMMANDS: ReviewCommand[] = [
  {
    chords: ['c', 'enter'],
    keyLabel: 'c',
    description: 'Write or edit a comment',
    getHint: (overlay) => overlay.list.selectedItem && (isOnComment(overlay) ? 'edit' : 'comment'),
    run: (overlay) => overlay.startComment(),
  },
  {
    chords: ['s'],
    keyLabel: 's',
    description: 'Send the comments as one prompt',
    getHint: ({ review: { comments } }) => comments.length > 0 && `send ${comments.length}`,
    run: (overlay) => overlay.sendComments(),
  },
  {
    chords: ['?'],
    keyLabel: '?',
    description: 'Show the keys',
    getHint: () => 'keys',
    run: (overlay) => overlay.showPage('keys'),
  },
  {
    chords: ['d'],
    keyLabel: 'd',
    description: 'Delete the comment',
    getHint: (overlay) => isOnComment(overlay) && 'delete',
    run: (overlay) => overlay.confirmDelete(),
  },
  {
    chords: ['v', 'shift+v'],
    keyLabel: 'v',
    description: 'Base, since last review, or one turn',
    getHint: () => 'scope',
    run: (overlay, step) => overlay.cycleScope(step),
  },
  {
    chords: ['right', 'left'],
    keyLabel: '←→',
    description: 'Previous or next turn',
    getHint: ({ review }) => review.scope === 'turn' && 'turn',
    run: (overlay, step) => overlay.moveByTurn(step),
  },
  {
    chords: ['tab', 'shift+tab'],
    keyLabel: 'tab',
    description: 'Next file; previous with shift',
    getHint: ({ list }) => list.files.length > 1 && 'file',
    run: ({ list }, step) => list.moveByFile(step),
  },
  {
    chords: ['u'],
    keyLabel: 'u',
    description: 'Undo the shown turn, or the last',
    getHint: (overlay) => overlay.canRevert('undo') && 'undo turn',
    run: (overlay) => overlay.confirmRevert('undo'),
  },
  {
    chords: ['shift+u'],
    keyLabel: 'U',
    description: 'Redo the turn',
    getHint: (overlay) => overlay.canRevert('redo') && 'redo',
    run: (overlay) => overlay.confirmRevert('redo'),
  },
  {
    chords: ['a', 'shift+a'],
    keyLabel: 'a',
    description: 'The same file in the next attempt',
    getHint: ({ attempts }) => attempts.length > 1 && 'next attempt',
    run: (overlay, step) => overlay.moveByAttempt(step),
  },
  {
    chords: ['='],
    keyLabel: '=',
    description: 'Compare the attempts side by side',
    getHint: ({ attempts }) => attempts.length > 1 && 'compare',
    run: (overlay) => overlay.openComparison(),
  },
  {
    chords: ['n', 'shift+n'],
    keyLabel: 'n',
    description: 'Next change; previous with shift',
    getHint: ({ list }) => list.selectedItem && 'next change',
    run: ({ list }, step) => list.jump(step, (item, previous) => isChange(item) && !isChange(previous)),
  },
  {
    chords: [']', '['],
    keyLabel: '[ ]',
    description: 'Previous or next comment',
    run: ({ list }, step) => list.jump(step, ({ type }) => type === 'comment'),
  },
  {
    chords: ['f'],
    keyLabel: 'f',
    description: 'List the files',
    getHint: ({ list }) => list.files.length > 1 && 'files',
    run: (overlay) => overlay.showPage('files'),
  },
  {
    chords: ['m'],
    keyLabel: 'm',
    description: 'Mark as reviewed',
    getHint: ({ list }) => list.selectedItem && 'mark reviewed',
    run: (overlay) => overlay.markReviewed(),
  },
  {
    chords: ['shift+f'],
    keyLabel: 'F',
    description: 'Merge, or open a pull request',
    getHint: ({ review }) => review.branch !== review.base && 'merge',
    run: (overlay) => overlay.openLanding(),
  },
  {
    chords: ['r'],
    keyLabel: 'r',
    description: 'Refresh',
    getHint: () => 'refresh',
    run: (overlay) => overlay.refresh(),
  },
  { chords: ['o'], keyLabel: 'o', description: 'Load a large file', run: (overlay) => overlay.loadFile() },
  {
    chords: ['space', 'b'],
    keyLabel: 'space',
    description: 'Page down; b pages up',
    run: ({ list }, step) => list.move(step * list.height),
  },
  {
    chords: ['shift+g', 'g'],
    keyLabel: 'g G',
    description: 'Start or end',
    run: ({ list }, step) => list.select(step * Number.POSITIVE_INFINITY),
  },
];

export const CHORD_ALIASES: Record<string, string> = { pagedown: 'space', pageup: 'b', home: 'g', end: 'shift+g' };
