/** Display texts that scripts attach to a pane or a workspace. They never affect the agent status. */
import { toSingleLine } from '../base/text.ts';
import { ApiError } from '../protocol/errors.ts';
import type { ParsedParams } from '../protocol/methods.ts';
import type { PaneInfo } from '../protocol/records.ts';
import { STATUSES } from '../protocol/status.ts';

export type MetadataReport = Omit<ParsedParams<'pane.report_metadata'>, 'pane_id'>;
export type VisibleMetadata = Pick<PaneInfo, 'title' | 'display_agent' | 'state_labels' | 'tokens'>;

interface Entry {
  value: string;
  expiresMs: number;
  agent?: string;
  authority?: string;
}

export interface SavedMetadata {
  /** Texts, state labels and tokens, in that order. */
  lists: (Entry & { key: string })[][];
  seqs: [string, string][];
}

const MAX_TEXT_LENGTH = 80;
const MAX_TOKENS_PER_CALL = 16;
const MAX_TOKENS = 32;
const MAX_SOURCES = 256;
const MAX_TTL_MS = 86_400_000;

function buildTokenPatch(report: MetadataReport): [string, string][] {
  const status = report.clear_custom_status ? '' : report.custom_status;
  const tokens = { ...report.tokens, ...(status === undefined ? {} : { status }) };
  return Object.entries(tokens).map(([name, value]) => [name, toSingleLine(value ?? '', MAX_TEXT_LENGTH)]);
}

function validateReport(report: MetadataReport, patch: [string, string][]): void {
  if (!/^[\w:.-]{1,80}$/.test(report.source)) {
    throw new ApiError('invalid_metadata_source', 'source must be 1 to 80 of A-Z a-z 0-9 : . _ -');
  }
  if (report.ttl_ms !== undefined && (report.ttl_ms < 1 || report.ttl_ms > MAX_TTL_MS)) {
    throw new ApiError('invalid_metadata_ttl', `ttl_ms must be from 1 to ${MAX_TTL_MS}`);
  }
  if (patch.length > MAX_TOKENS_PER_CALL || patch.some(([name]) => !/^[\w-]{1,32}$/.test(name))) {
    throw new ApiError(
      'invalid_metadata_token',
      `tokens takes ${MAX_TOKENS_PER_CALL} names per call, each 1 to 32 of A-Z a-z 0-9 _ -`,
    );
  }
  if (Object.keys(report.state_labels ?? {}).some((key) => !STATUSES.some((status) => status === key))) {
    throw new ApiError('invalid_state_label', `the keys of state_labels must be among ${STATUSES.join(', ')}`);
  }
  const texts = [report.title, report.display_agent, report.state_labels];
  const hasClearFlag = report.clear_title || report.clear_display_agent || report.clear_state_labels;
  if (patch.length === 0 && !hasClearFlag && texts.every((text) => text === undefined)) {
    throw new ApiError('invalid_metadata_request', 'the report neither sets nor clears anything');
  }
}

export class Metadata {
  private readonly texts = new Map<string, Entry>();
  private readonly labels = new Map<string, Entry>();
  private readonly tokens = new Map<string, Entry>();
  private readonly lastSeq = new Map<string, bigint>();

  apply(report: MetadataReport, nowMs: number): void {
    const patch = buildTokenPatch(report);
    validateReport(report, patch);
    const names = new Set(this.tokens.keys());
    for (const [name, value] of patch) names[value ? 'add' : 'delete'](name);
    if (names.size > MAX_TOKENS)
      throw new ApiError('metadata_token_limit', `at most ${MAX_TOKENS} tokens can be stored`);
    if (!this.acceptSeq(report)) return;

    const expiresMs = nowMs + (report.ttl_ms ?? Number.POSITIVE_INFINITY);
    const condition: Partial<Entry> = { agent: report.agent, authority: report.applies_to_source };
    const setEntry = (entries: Map<string, Entry>, key: string, text: string | undefined, extraFields = {}): void => {
      const value = toSingleLine(text ?? '', MAX_TEXT_LENGTH);
      if (value) entries.set(key, { value, expiresMs, ...extraFields });
      else if (text !== undefined) entries.delete(key);
    };
    setEntry(this.texts, 'title', report.clear_title ? '' : report.title, condition);
    setEntry(this.texts, 'display_agent', report.clear_display_agent ? '' : report.display_agent, condition);
    if (report.clear_state_labels) this.labels.clear();
    for (const [status, text] of Object.entries(report.state_labels ?? {}))
      setEntry(this.labels, status, text, condition);
    for (const [name, value] of patch) setEntry(this.tokens, name, value);
  }

  /** Deletes the entries that have expired at `nowMs` and returns the next expiry time. */
  removeExpired(nowMs: number): number {
    let nextExpiryMs = Number.POSITIVE_INFINITY;
    for (const entries of [this.texts, this.labels, this.tokens]) {
      for (const [key, { expiresMs }] of entries) {
        if (expiresMs <= nowMs) entries.delete(key);
        else nextExpiryMs = Math.min(nextExpiryMs, expiresMs);
      }
    }
    return nextExpiryMs;
  }

  getVisible(agent?: string, authority?: string): VisibleMetadata {
    const getMatchingValues = (entries: Map<string, Entry>): Record<string, string> | undefined => {
      const matchingEntries = [...entries].filter(
        ([, entry]) => (entry.agent ?? agent) === agent && (entry.authority ?? authority) === authority,
      );
      return matchingEntries.length > 0
        ? Object.fromEntries(matchingEntries.map(([key, { value }]) => [key, value]))
        : undefined;
    };
    return {
      ...getMatchingValues(this.texts),
      state_labels: getMatchingValues(this.labels),
      tokens: getMatchingValues(this.tokens),
    };
  }

  /** `offsetMs` converts this process's monotonic time to wall-clock time. */
  save(offsetMs: number): SavedMetadata {
    const lists = [this.texts, this.labels, this.tokens].map((entries) =>
      Array.from(entries, ([key, entry]) => ({ key, ...entry, expiresMs: entry.expiresMs + offsetMs })),
    );
    return { lists, seqs: Array.from(this.lastSeq, ([source, seq]) => [source, String(seq)]) };
  }

  restore({ lists, seqs }: SavedMetadata, offsetMs: number): void {
    for (const [index, entries] of [this.texts, this.labels, this.tokens].entries()) {
      for (const { key, expiresMs, ...entry } of lists[index] ?? []) {
        entries.set(key, { ...entry, expiresMs: expiresMs - offsetMs });
      }
    }
    for (const [source, seq] of seqs) this.lastSeq.set(source, BigInt(seq));
  }

  private acceptSeq({ source, seq }: MetadataReport): boolean {
    if (seq === undefined) return true;
    const parsedSeq = parseSeq(seq);
    if (parsedSeq <= (this.lastSeq.get(source) ?? -1n)) return false;
    this.lastSeq.delete(source);
    this.lastSeq.set(source, parsedSeq);
    if (this.lastSeq.size > MAX_SOURCES) this.lastSeq.delete(this.lastSeq.keys().next().value as string);
    return true;
  }
}

const parseSeq = (seq: number | string): bigint => BigInt(typeof seq === 'number' ? Math.floor(seq) : seq);
