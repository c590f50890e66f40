/** The format of a store's `state.json`. Each revision is the id of a snapshot. */

import * as s from '../../base/schema.ts';
import { getErrorMessage } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Checkpoint } from '../../protocol/methods/review.ts';

export interface StoredCheckpoint {
  number: number;
  timeMs: number;
  terminalId: string;
  agent?: string;
  title?: string;
  fileCount: number;
  before: string;
  after: string;
  /** Set while the turn is undone. The highest value was undone last. */
  undoOrder?: number;
  /** The revisions before and after an undo or redo that has not written all of its files. */
  unfinishedRevert?: string[];
}

export interface StoredComment {
  id: number;
  revision: string;
  file: string;
  line: number;
  quote: string;
  text: string;
}

export interface StoreState {
  version: number;
  checkpoints: StoredCheckpoint[];
  /** The revision at the start of each running turn, by terminal id. */
  turnStarts: Record<string, string>;
  latest?: string;
  reviewed?: string;
  /** The files just before the last undo or redo. */
  beforeRevert?: string;
  comments: StoredComment[];
  lastCommentId: number;
  /** Why the last turn was not recorded. */
  error?: string;
}

const VERSION = 1;

export const StateSchema = s.object<StoreState>({
  version: ['version', s.version(VERSION)],
  checkpoints: [
    'checkpoints',
    s.array(
      s.object<StoredCheckpoint>({
        number: ['number', s.number],
        timeMs: ['timeMs', s.number],
        terminalId: ['terminalId', s.string],
        agent: ['agent', s.optionalString],
        title: ['title', s.optionalString],
        fileCount: ['fileCount', s.number],
        before: ['before', s.string],
        after: ['after', s.string],
        undoOrder: ['undoOrder', s.optionalNumber],
        unfinishedRevert: ['unfinishedRevert', s.optional(s.strings)],
      }),
    ),
  ],
  turnStarts: ['turnStarts', s.dictionary(s.string)],
  latest: ['latest', s.optionalString],
  reviewed: ['reviewed', s.optionalString],
  beforeRevert: ['beforeRevert', s.optionalString],
  comments: [
    'comments',
    s.array(
      s.object<StoredComment>({
        id: ['id', s.number],
        revision: ['revision', s.string],
        file: ['file', s.string],
        line: ['line', s.number],
        quote: ['quote', s.string],
        text: ['text', s.string],
      }),
    ),
  ],
  lastCommentId: ['lastCommentId', s.number],
  error: ['error', s.optionalString],
});

export function parseState(text: string | undefined, path: string): StoreState {
  if (text === undefined) return { version: VERSION, checkpoints: [], turnStarts: {}, comments: [], lastCommentId: 0 };
  try {
    return s.parseJson(StateSchema, text, 'state');
  } catch (error) {
    const hint = 'upgrade covey, or move the file away to start without its checkpoints and comments';
    throw new ApiError('checkpoints_unreadable', `cannot read ${path}: ${getErrorMessage(error)}`, hint);
  }
}

export const listRevisions = (state: StoreState): Set<string> =>
  new Set(
    [
      ...state.checkpoints.flatMap(({ before, after, unfinishedRevert = [] }) => [before, after, ...unfinishedRevert]),
      ...state.comments.map(({ revision }) => revision),
      ...Object.values(state.turnStarts),
      ...[state.latest, state.reviewed, state.beforeRevert],
    ].filter((revision) => revision !== undefined),
  );

export const describeCheckpoint = (checkpoint: StoredCheckpoint): Checkpoint => ({
  number: checkpoint.number,
  time_ms: checkpoint.timeMs,
  agent: checkpoint.agent,
  title: checkpoint.title,
  file_count: checkpoint.fileCount,
  undone: checkpoint.undoOrder !== undefined,
});

export function requireCheckpoint({ checkpoints, error }: StoreState, number: number | undefined): StoredCheckpoint {
  const checkpoint = checkpoints.findLast((candidate) => number === undefined || candidate.number === number);
  if (checkpoint) return checkpoint;
  const message = number === undefined ? 'no recorded turn has changed this checkout' : `no checkpoint ${number}`;
  throw new ApiError('checkpoint_not_found', message, error ?? 'run `covey checkpoint list`');
}
