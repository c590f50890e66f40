/** Reads a task file or an item file and validates all of it before any task starts. Errors are `path:line: cause`. */

import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { findClosestMatch } from '../../base/closest-match.ts';
import { getErrorMessage, toSingleLine, toSlug } from '../../base/text.ts';
import { findKeyLine, parseToml } from '../../base/toml.ts';
import { fillCommand } from '../core/shell-template.ts';
import { findCycle, type Settings, type Task } from '../core/task.ts';
import { listPlaceholders } from '../core/template.ts';
import { DEFAULT_KEYS, parseFlags, TaskFile, type TaskTable } from './schema.ts';

const MAX_ITEMS = 100_000;
const AGENT_STALL_MS = 20 * 60_000;

/**
 * Flags of `queue run`, which override the file's top-level keys. A `prompt` or `command` template selects item mode.
 */
export interface Overrides {
  prompt?: string;
  command?: string;
  workers?: number;
  agent?: string[];
  check?: string;
  retries?: number;
  timeout?: string;
  worktree?: boolean;
}

export interface QueueDefinition {
  settings: Settings;
  tasks: Task[];
  /** Builds a task from `table` and the file's defaults. */
  applyDefaults(table: TaskTable): Task;
  /** Creates an error that cites the line of `key` in `task`. */
  createError(task: Task, key: string, cause: string): Error;
}

export const hasTemplate = ({ prompt, command }: Overrides): boolean => (prompt ?? command) !== undefined;

export const computeShortHash = (text: string, length: number): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length);

function createDefaultsApplier(path: string, file: TaskFile): QueueDefinition['applyDefaults'] {
  const defaults: Partial<TaskTable> = Object.fromEntries(
    Object.entries(file).filter(([key]) => DEFAULT_KEYS.includes(key)),
  );
  const resolveDirectory = (baseDirectory: string, cwd = '.'): string =>
    resolve(baseDirectory, cwd.replace(/^~(?=\/|$)/, homedir));
  const root = resolveDirectory(dirname(resolve(path)), file.cwd);
  return (table) => ({
    after: [],
    agent: ['claude'],
    reviewer: [],
    review_rounds: 2,
    retries: 2,
    worktree: false,
    approve: false,
    stall: table.prompt === undefined ? undefined : AGENT_STALL_MS,
    ...defaults,
    ...table,
    cwd: table.cwd === undefined ? root : resolveDirectory(root, table.cwd),
    env: { ...file.env, ...table.env },
  });
}

/** Every item of a file has the same commands, which are scanned once. */
const validCommands = new Set<string>();

function validateCommand(command: string): void {
  if (!validCommands.has(command)) fillCommand(command, () => '');
  validCommands.add(command);
}

/** Returns the invalid key and the cause if `task` has an unknown dependency or an unavailable placeholder. */
export function findReferenceError(task: Task, tasksById: ReadonlyMap<string, unknown>): [string, string] | undefined {
  const unknownId = task.after.find((id) => !tasksById.has(id));
  if (unknownId !== undefined) {
    const suggestion = findClosestMatch(unknownId, [...tasksById.keys()]);
    return [
      'after',
      `"${task.id}" is after "${unknownId}", which is not a task id${suggestion ? `; did you mean "${suggestion}"?` : ''}`,
    ];
  }
  for (const key of ['prompt', 'command', 'check', 'review'] as const) {
    for (const name of listPlaceholders(task[key] ?? '')) {
      if (name === 'item' && task.item === undefined) return [key, '{{item}} has a value only in an item file'];
      const id = name.slice('result.'.length);
      if (id && !task.after.includes(id)) return [key, `"${task.id}" uses {{${name}}}, so it must be after "${id}"`];
    }
    try {
      if (key === 'command' || key === 'check') validateCommand(task[key] ?? '');
    } catch (error) {
      return [key, getErrorMessage(error)];
    }
  }
  return undefined;
}

function validateDefinition(definition: QueueDefinition): QueueDefinition {
  const { tasks, createError } = definition;
  const tasksById = new Map<string, Task>();
  const lowerCaseIds = new Set<string>();
  for (const task of tasks) {
    // Ids are used as file names, which are case-insensitive on macOS.
    const isNew = lowerCaseIds.size < lowerCaseIds.add(task.id.toLowerCase()).size;
    const description = task.item === undefined ? `id "${task.id}"` : `item "${toSingleLine(task.item, 60)}"`;
    if (!isNew) throw createError(task, 'id', `duplicate ${description}`);
    tasksById.set(task.id, task);
  }
  for (const task of tasks) {
    const referenceError = findReferenceError(task, tasksById);
    if (referenceError) throw createError(task, ...referenceError);
  }
  const cycle = findCycle(tasks);
  if (!cycle) return definition;
  throw createError(
    tasksById.get(cycle[0] as string) as Task,
    'after',
    `a cycle: ${toSingleLine(cycle.join(' → '), 300)}`,
  );
}

function readItems(path: string, text: string, { prompt, command, ...flags }: Overrides): QueueDefinition {
  const template = prompt ?? command ?? '';
  if (prompt !== undefined && command !== undefined) throw new Error('give either --prompt or --command');
  if (!listPlaceholders(template).includes('item') && !command?.includes('COVEY_ITEM')) {
    throw new Error('the --prompt or --command template must contain {{item}}');
  }
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const invalidLineIndex = lines.findIndex((line) => /[\0\ufffd]/.test(line));
  if (invalidLineIndex >= 0)
    throw new Error(`${path}:${invalidLineIndex + 1}: the file is not UTF-8 text; save it as UTF-8`);
  const lineIndexes = lines.flatMap((line, index) => (line ? index : []));
  if (lineIndexes.length > MAX_ITEMS) throw new Error(`${path}:1: a file may hold ${MAX_ITEMS} items at most`);
  const settings = parseFlags(TaskFile, flags);
  const applyDefaults = createDefaultsApplier(path, settings);
  const tasks = lineIndexes.map((index) => {
    const item = lines[index] as string;
    // The id omits the line number, so the file can be edited between runs. A different template yields different ids.
    const id = `${toSlug(item, 30) || 'item'}-${computeShortHash(`${template}\0${item}`.normalize(), 10)}`;
    return { ...applyDefaults({ id, prompt, command }), item };
  });
  const createError: QueueDefinition['createError'] = (task, _, cause) =>
    new Error(`${path}:${(lineIndexes[tasks.indexOf(task as (typeof tasks)[number])] ?? 0) + 1}: ${cause}`);
  return { settings, tasks, applyDefaults, createError };
}

function readTables(path: string, text: string, flags: Overrides): QueueDefinition {
  if (!/\.toml$/i.test(path) && !/^\s*\[\[\s*task\s*\]\]/m.test(text)) {
    throw new Error(`${path}:1: there are no [[task]] tables; to read one item per line, pass --prompt or --command`);
  }
  const explicitEntries = Object.entries(parseFlags(TaskFile, flags)).filter(
    ([key]) => flags[key as 'workers'] !== undefined,
  );
  const settings = { ...parseToml(path, text, TaskFile), ...Object.fromEntries(explicitEntries) };
  const applyDefaults = createDefaultsApplier(path, settings);
  const tasks = settings.task.map(applyDefaults);
  const createError: QueueDefinition['createError'] = (task, key, cause) => {
    const index = tasks.indexOf(task);
    const isInherited = key in settings && !(key in (settings.task[index] ?? {}));
    return new Error(`${path}:${findKeyLine(text, isInherited ? [key] : ['task', index, key])}: ${cause}`);
  };
  return { settings, tasks, applyDefaults, createError };
}

export function readTasks(path: string, text: string, overrides: Overrides = {}): QueueDefinition {
  return validateDefinition((hasTemplate(overrides) ? readItems : readTables)(path, text, overrides));
}
