/** Turns an action into the requests that its dialogs show. An edit becomes a diff against the file as it is now. */
import { readFileSync, statSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { structuredPatch } from 'diff';
import { summariseLines, toSingleLine } from '../../base/text.ts';
import { type Action, formatAction, type Replacement } from '../../detect/request/action.ts';
import { MAX_SUMMARY_LENGTH, type Request, summarisePlan } from '../../detect/request/request.ts';

const MAX_FILE_BYTES = 2 * 1024 * 1024;
const DIFF_TIMEOUT_MS = 20;
const CONTEXT_LINE_COUNT = 3;
const MIN_VALUE_LENGTH = 4;

/** Returns an empty string for a missing file, and undefined for one that cannot be read as text. */
function readFileText(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return '';
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

const splitLines = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

function buildHunks(oldText: string, newText: string): string[] {
  const options = { context: CONTEXT_LINE_COUNT, timeout: DIFF_TIMEOUT_MS };
  const [oldLines, newLines] = [splitLines(oldText), splitLines(newText)];
  const patch = oldText && newText ? structuredPatch('', '', oldText, newText, '', '', options) : undefined;
  // After the timeout, the diff replaces every line, which is longer but as correct.
  const hunks = patch?.hunks ?? [
    {
      oldStart: Math.min(1, oldLines.length),
      oldLines: oldLines.length,
      newStart: Math.min(1, newLines.length),
      newLines: newLines.length,
      lines: [...oldLines.map((line) => `-${line}`), ...newLines.map((line) => `+${line}`)],
    },
  ];
  return hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}

/** Returns undefined unless each replacement has exactly the effect that its text implies. */
function applyReplacements(original: string, replacements: Replacement[]): string | undefined {
  let text = original;
  for (const { oldText, newText, replacesAll } of replacements) {
    const parts = oldText ? text.split(oldText) : [];
    if (parts.length < 2 || (parts.length > 2 && !replacesAll)) return undefined;
    if (parts.length * newText.length > 4 * MAX_FILE_BYTES) return undefined;
    text = parts.join(newText);
  }
  return text;
}

function formatPath(cwd: string, path: string): string {
  const relativePath = relative(cwd, resolve(cwd, path));
  return /^\.\.(\/|$)/.test(relativePath) ? resolve(cwd, path) : relativePath;
}

function summariseEdit(subject: string, lines: string[]): string {
  const counts = ['+', '-'].flatMap((sign) => {
    const lineCount = lines.filter((line) => line.startsWith(sign)).length;
    return lineCount > 0 ? sign + lineCount : [];
  });
  return toSingleLine(counts.length > 0 ? `${subject} (${counts.join(' ')})` : subject, MAX_SUMMARY_LENGTH);
}

function buildEditRequest(action: Extract<Action, { kind: 'write' | 'replace' }>, cwd: string): Request {
  const path = formatPath(cwd, action.path);
  const oldText = readFileText(resolve(cwd, action.path));
  const replacements = action.kind === 'replace' ? action.replacements : [];
  const newText = action.kind === 'write' ? action.content : applyReplacements(oldText ?? '', replacements);
  const lines =
    newText === undefined
      ? replacements.flatMap((replacement) => buildHunks(replacement.oldText, replacement.newText))
      : buildHunks(oldText ?? '', newText);
  const details = [
    ...(oldText === undefined && action.kind === 'write' ? ['It replaces a file whose contents are not shown.'] : []),
    ...(replacements.some(({ replacesAll }) => replacesAll) ? ['It replaces every occurrence.'] : []),
  ];
  return {
    kind: 'edit',
    text: [`--- ${oldText === '' ? '/dev/null' : path}`, `+++ ${path}`, ...lines].join('\n'),
    complete: true,
    summary: summariseEdit(`Edit ${path}`, lines),
    details,
    names: [basename(path)],
    contents: [oldText, newText ?? lines.join('\n')].join('\n'),
  };
}

function buildPatchRequest(patch: string, cwd: string): Request {
  const files = [...patch.matchAll(/^\*\*\* (Add|Update|Delete) File: (.+)$/gm)].map(([, operation, path = '']) => ({
    operation,
    path: formatPath(cwd, path.trim()),
  }));
  const [first] = files;
  const verb = files.every(({ operation }) => operation === 'Delete') ? 'Delete' : 'Edit';
  const subject = `${verb} ${files.length === 1 ? first?.path : `${files.length} files`}`;
  const lines = splitLines(patch).filter((line) => !/^\*\*\* (Begin|End) Patch$/.test(line));
  return {
    kind: 'edit',
    text: lines.join('\n'),
    complete: true,
    summary: summariseEdit(subject, lines),
    details: [],
    names: files.map(({ path }) => basename(path)),
    contents: [patch, files.length === 1 && first ? readFileText(resolve(cwd, first.path)) : ''].join('\n'),
  };
}

function buildToolRequest(action: Extract<Action, { kind: 'tool' }>): Request {
  const { name, input } = action;
  const values = Object.values(typeof input === 'object' ? (input ?? {}) : [input]).filter(
    (value): value is string => typeof value === 'string' && value.length >= MIN_VALUE_LENGTH,
  );
  return {
    kind: 'command',
    text: formatAction(action),
    complete: true,
    summary: summariseLines(`${name} ${values[0] ?? ''}`, MAX_SUMMARY_LENGTH),
    details: [],
    // A tool of an MCP server is recorded as `mcp__SERVER__TOOL`.
    names: [name.split('__').at(-1) ?? name, ...values],
  };
}

/** A form has one request for each question. */
export function buildActionRequests(action: Action, cwd: string): Request[] {
  switch (action.kind) {
    case 'command': {
      const { command: text, details, description } = action;
      return [
        {
          kind: 'command',
          text,
          complete: true,
          summary: summariseLines(`$ ${text.trim()}`, MAX_SUMMARY_LENGTH),
          details,
          description,
        },
      ];
    }
    case 'write':
    case 'replace':
      return [buildEditRequest(action, cwd)];
    case 'patch':
      return [buildPatchRequest(action.patch, cwd)];
    case 'plan': {
      const text = (action.path && readFileText(action.path)) || action.text;
      return text ? [{ kind: 'plan', text, complete: true, summary: summarisePlan(text), details: [] }] : [];
    }
    case 'question':
      return action.questions.map(({ text, options }) => ({
        kind: 'question',
        text,
        complete: true,
        summary: toSingleLine(text, MAX_SUMMARY_LENGTH),
        details: [],
        options,
      }));
    case 'tool':
      return [buildToolRequest(action)];
  }
}
