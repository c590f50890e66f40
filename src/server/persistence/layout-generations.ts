/** Stores the layouts that were replaced by a smaller one, bounded in number and size. */

import { rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listDirectory, writeFileAtomically } from '../../host/fs/files.ts';
import type { SessionFiles } from '../../host/session/files.ts';
import { listLayoutBackups, readLayoutIfValid, serialiseLayout } from './layout-file.ts';
import { ORIGIN_KEY, PANE_RECORDS, type Records, SCREEN_KEY_RECORD, type StoredRecords } from './record-types.ts';

export const MAX_GENERATIONS = 30;
const MAX_TOTAL_BYTES = 32 * 1024 * 1024;
/** An older generation is ranked only by recency, so that it cannot occupy a slot permanently. */
const MAX_RANKED_AGE_MS = 30 * 24 * 3600_000;
/** Panes that close within this interval share one generation. */
const BURST_INTERVAL_MS = 10_000;

export interface Generation {
  path: string;
  savedMs: number;
  sizeBytes: number;
  /** How long the pane whose removal caused this generation had been open. */
  paneAgeMs: number;
  originIds: string[];
}

/** Returns the terminal id that the pane first had, which identifies it in every generation. */
export const readOriginId = (records: StoredRecords, terminalId: string): string =>
  String(records.read(PANE_RECORDS.reboot, terminalId)?.[ORIGIN_KEY] ?? terminalId);

export const getGenerationId = (path: string): string => basename(path, '.json').replace(/^layout\.|-\d+$/, '');

function readGeneration(path: string): Generation | undefined {
  const records = readLayoutIfValid(path);
  if (!records) return undefined;
  const { size, mtimeMs } = statSync(path);
  const [, savedMs = mtimeMs, paneAgeMs = 0] = /(\d+)-(\d+)\.json$/.exec(path) ?? [];
  const originIds = records.listIds(PANE_RECORDS.reboot).map((terminalId) => readOriginId(records, terminalId));
  return { path, savedMs: Math.round(Number(savedMs)), sizeBytes: size, paneAgeMs: Number(paneAgeMs), originIds };
}

/** Repeatedly picks the generation with the most panes that are neither open nor in an earlier pick. */
function rankByClosedPanes(generations: Generation[], openIds: Set<string>): Generation[] {
  const countClosed = ({ originIds }: Generation): number => originIds.filter((id) => !openIds.has(id)).length;
  const [best, ...others] = generations.toSorted((a, b) => countClosed(b) - countClosed(a) || a.savedMs - b.savedMs);
  if (!best || countClosed(best) === 0) return [];
  return [best, ...rankByClosedPanes(others, openIds.union(new Set(best.originIds)))];
}

/**
 * Takes generations in turn from three rankings: newest, most closed panes and longest-lived pane. Short-lived panes
 * therefore displace only each other. `generations` is ordered newest first.
 */
export function selectRetained(generations: Generation[], openIds: Set<string>, nowMs: number): Generation[] {
  const ranked = generations.filter(({ savedMs }) => nowMs - savedMs < MAX_RANKED_AGE_MS);
  const rankings = [
    generations,
    rankByClosedPanes(ranked, openIds),
    ranked.toSorted((a, b) => b.paneAgeMs - a.paneAgeMs),
  ];
  const candidates = new Set(generations.flatMap((_, index) => rankings.flatMap((ranking) => ranking[index] ?? [])));
  let totalBytes = 0;
  return [...candidates].slice(0, MAX_GENERATIONS).filter(({ sizeBytes }, index) => {
    totalBytes += sizeBytes;
    return index < rankings.length || totalBytes <= MAX_TOTAL_BYTES;
  });
}

const sortNewestFirst = (generations: (Generation | undefined)[]): Generation[] =>
  generations.filter((generation) => generation !== undefined).sort((a, b) => b.savedMs - a.savedMs);

/** Lists the generations and the other backups of the layout file, newest first. */
export const listGenerations = (files: SessionFiles): Generation[] =>
  sortNewestFirst(listLayoutBackups(files).map(readGeneration));

export class GenerationWriter {
  /** Newest first. Read from disk on first use. */
  private generations: Generation[] | undefined;

  constructor(private readonly directory: string) {}

  /** Saves the layout from which the pane `originId` is being removed. */
  save(getLayout: () => Records, originId: string, paneAgeMs: number, openIds: Set<string>): void {
    this.generations ??= sortNewestFirst(
      listDirectory(this.directory).map((name) => readGeneration(join(this.directory, name))),
    );
    const [newest] = this.generations;
    const nowMs = Math.max(Date.now(), (newest?.savedMs ?? 0) + 1);
    const isCovered =
      newest?.originIds.includes(originId) &&
      nowMs - newest.savedMs < BURST_INTERVAL_MS &&
      paneAgeMs < newest.paneAgeMs + BURST_INTERVAL_MS;
    if (isCovered) return;
    const path = join(this.directory, `${nowMs}-${Math.round(paneAgeMs)}.json`);
    const { [SCREEN_KEY_RECORD.name]: _screenKey, ...records } = getLayout();
    writeFileAtomically(path, serialiseLayout(JSON.stringify(records)));
    const generations = sortNewestFirst([readGeneration(path), ...this.generations]);
    const retained = selectRetained(generations, openIds, nowMs);
    this.generations = sortNewestFirst(retained);
    for (const generation of generations) if (!retained.includes(generation)) rmSync(generation.path, { force: true });
  }
}
