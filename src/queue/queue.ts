/** A task file and the adjacent directory in which its progress is persisted. */

import { appendFileSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseJson, stringifyJson } from '../base/schema.ts';
import { toSingleLine, toSlug } from '../base/text.ts';
import {
  ignoreMissingPath,
  isDirectory,
  listDirectory,
  readTextIfPresent,
  writeFileAtomically,
} from '../host/fs/files.ts';
import { readLockOwner } from '../host/session/lock.ts';
import { truncateStart } from './core/prompts.ts';
import { QueueState } from './core/state.ts';
import type { Task } from './core/task.ts';
import { FLAGS_VERSION, FlagsSchema } from './formats.ts';
import { hasTemplate, type Overrides, type QueueDefinition, readTasks } from './input/read.ts';
import { Journal } from './journal.ts';

export const QUEUES_DIRECTORY = '.covey-queue';

/** Returns the name of the only queue that has run in the current directory, or `tasks.toml` if there is none. */
function findDefaultFile(): string {
  const names = listDirectory(QUEUES_DIRECTORY).filter(
    (name) => isDirectory(join(QUEUES_DIRECTORY, name)) && !name.startsWith('.'),
  );
  if (names.length > 1)
    throw new Error(`this directory has several queues; pass --file with one of ${names.join(', ')}`);
  return names[0] ?? 'tasks.toml';
}

/** Creates the git-ignored directory that holds the queue state of the task files in `parent`. */
export function createQueuesDirectory(parent: string): string {
  const directory = join(parent, QUEUES_DIRECTORY);
  if (mkdirSync(directory, { recursive: true, mode: 0o700 })) writeFileSync(join(directory, '.gitignore'), '*\n');
  return directory;
}

export class Queue {
  readonly path: string;
  readonly name: string;
  readonly directory: string;
  readonly definition: QueueDefinition;
  readonly state: QueueState;
  readonly journal: Journal;
  private readonly flags: Overrides;

  /**
   * `flags` defaults to those of the last `queue run`. An item file's saved flags apply until `flags` has a template.
   */
  constructor(file = findDefaultFile(), flags?: Overrides) {
    const path = ignoreMissingPath(() => realpathSync(file));
    if (!path || isDirectory(path)) throw new Error(`there is no task file ${file}`);
    this.path = path;
    this.name = basename(path);
    this.directory = join(dirname(path), QUEUES_DIRECTORY, this.name);
    const savedFlags = this.readSavedFlags();
    const explicitFlags = Object.fromEntries(
      Object.entries(flags ?? savedFlags).filter(([, value]) => value !== undefined),
    );
    this.flags =
      hasTemplate(savedFlags) && !hasTemplate(explicitFlags) ? { ...savedFlags, ...explicitFlags } : explicitFlags;
    this.definition = readTasks(path, readTextIfPresent(path) ?? '', this.flags);
    this.state = new QueueState(this.definition.settings, this.definition.tasks);
    this.journal = new Journal(join(this.directory, 'journal.jsonl'), this.state);
  }

  get runnerPid(): number | undefined {
    return readLockOwner(this.directory);
  }

  get notesPath(): string {
    return join(this.directory, 'notes.md');
  }

  get resultsDirectory(): string {
    return join(this.directory, 'results');
  }

  /** An empty task file is more likely to be a failed export than a completed queue. */
  assertNotEmpty(): void {
    if (this.state.jobs.size === 0) throw new Error(`${this.path}:1: there are no tasks`);
  }

  /** Creates the queue's directories and notes file. Must be called before the first write. */
  createFiles(): void {
    createQueuesDirectory(dirname(this.path));
    mkdirSync(this.resultsDirectory, { recursive: true });
    appendFileSync(this.notesPath, '');
  }

  saveFlags(): void {
    const json = stringifyJson(FlagsSchema, { version: FLAGS_VERSION, flags: this.flags });
    writeFileAtomically(join(this.directory, 'flags.json'), json);
  }

  getBranch({ id }: Task): string {
    return `queue/${toSlug(this.name.replace(/\.\w+$/, ''), 40) || 'tasks'}/${id}`;
  }

  getResultPath(id: string): string {
    return join(this.resultsDirectory, `${id}.txt`);
  }

  readResult(id: string): string {
    return (readTextIfPresent(this.getResultPath(id)) ?? '').replace(/\n+$/, '');
  }

  readRecentNotes(): string {
    return truncateStart(readTextIfPresent(this.notesPath) ?? '').trim();
  }

  addLessons(id: string, lessons: string[]): void {
    const existingNotes = lessons.length > 0 ? this.readRecentNotes() : '';
    const newLessons = lessons
      .map((lesson) => toSingleLine(lesson, 500))
      .filter((lesson) => !existingNotes.includes(lesson));
    for (const lesson of newLessons) appendFileSync(this.notesPath, `- ${lesson} (${id})\n`);
  }

  private readSavedFlags(): Overrides {
    const path = join(this.directory, 'flags.json');
    const json = readTextIfPresent(path);
    return json === undefined ? {} : parseJson(FlagsSchema, json, path).flags;
  }
}
