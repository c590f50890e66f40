/** Edits that install covey's hooks in an agent's files. Each edit is a pure, reversible text transformation. */
import { parse } from 'smol-toml';
import * as z from 'zod';

export interface Edit {
  path: string;
  /** Undefined means that the file does not exist. `add` and `remove` throw if the file cannot be changed safely. */
  add(text: string | undefined): string;
  remove(text: string): string | undefined;
}

/** Every hook command and plugin that covey installs contains this string, which identifies it. */
export const INTEGRATION_MARKER = 'covey integration';

export function createManagedFileEdit(path: string, content: string): Edit {
  return {
    path,
    add(text) {
      if (text !== undefined && !text.includes(INTEGRATION_MARKER))
        throw new Error('the file exists and was not written by covey');
      return content;
    },
    remove: (text) => (text.includes(INTEGRATION_MARKER) ? undefined : text),
  };
}

const Events = z.record(z.string(), z.unknown());
type Events = z.infer<typeof Events>;

const isManagedEntry = (entry: unknown): boolean => JSON.stringify(entry).includes(INTEGRATION_MARKER);

/** Preserves hooks that the user has added to a group that also contains covey's hooks. */
function withoutManagedEntries(entries: unknown[]): unknown[] {
  return entries.flatMap((entry) => {
    if (!isManagedEntry(entry)) return [entry];
    const { hooks } = entry as { hooks?: unknown };
    const userHooks = Array.isArray(hooks) ? withoutManagedEntries(hooks) : [];
    return userHooks.length > 0 ? [{ ...(entry as object), hooks: userHooks }] : [];
  });
}

function requireObject(value: unknown, name: string): Events {
  if (!Events.safeParse(value).success) throw new Error(`${name} is not a JSON object`);
  return value as Events;
}

function replaceEntries(events: Events, newEntries: Record<string, object>): void {
  for (const event of new Set([...Object.keys(events), ...Object.keys(newEntries)])) {
    const entries = events[event] ?? [];
    const managedEntry = newEntries[event];
    if (!Array.isArray(entries)) {
      if (managedEntry) throw new Error(`the ${event} hooks are not an array`);
    } else if (managedEntry) {
      // Codex stores hook trust by index, so an up-to-date entry must not be moved.
      const isCurrent = entries.some((entry) => JSON.stringify(entry) === JSON.stringify(managedEntry));
      if (!isCurrent) events[event] = [...withoutManagedEntries(entries), managedEntry];
    } else if (isManagedEntry(entries)) {
      events[event] = withoutManagedEntries(entries);
      if ((events[event] as unknown[]).length === 0) delete events[event];
    }
  }
}

/**
 * Edits the hook arrays of a JSON file, keyed by event, under `key` or at the top level. Key order and indentation are
 * preserved.
 */
export function createJsonHooksEdit(path: string, key: string | undefined, newEntries: Record<string, object>): Edit {
  const rewriteHooks = (text: string, entries: Record<string, object>): string | undefined => {
    const root = requireObject(JSON.parse(text.replace(/^\ufeff/, '').trim() || '{}'), 'the top-level value');
    const originalJson = JSON.stringify(root);
    const events = key ? requireObject(root[key] ?? {}, `the value of "${key}"`) : root;
    replaceEntries(events, entries);
    if (key) root[key] = Object.keys(events).length > 0 ? events : undefined;
    if (JSON.stringify(root) === originalJson) return text;
    const newText = `${JSON.stringify(root, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
    return newText === '{}\n' ? undefined : newText.replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n');
  };
  return {
    path,
    add: (text = '') => rewriteHooks(text, newEntries) ?? '',
    remove: (text) => (isManagedEntry(text) ? rewriteHooks(text, {}) : text),
  };
}

const BLOCK_START = `# ${INTEGRATION_MARKER}: begin`;
const BLOCK_END = `# ${INTEGRATION_MARKER}: end`;
const MANAGED_TABLE = /^\[\[hooks\]\]\r?\n(?=(?:\w.*\r?\n)*?command = .*covey integration)(?:\w.*(?:\r?\n|$))*/gm;

/**
 * Appends `[[hooks]]` tables to a TOML file. They are identified by `command`, because agents drop comments when they
 * rewrite the file.
 */
export function createTomlHooksEdit(path: string, tables: string): Edit {
  const removeTables = (text: string): string =>
    text
      .replace(MANAGED_TABLE, '')
      .replace(new RegExp(`(\\r?\\n)?^${BLOCK_START}\\s*|^${BLOCK_END}\\r?\\n?`, 'gm'), '');
  return {
    path,
    add(text = '') {
      const block = `${BLOCK_START}\n${tables}${BLOCK_END}\n`.replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n');
      if (text.includes(block)) return text;
      const remainingText = removeTables(text);
      const newText = `${remainingText}${/(^|\n)$/.test(remainingText) ? '' : '\n'}${remainingText ? '\n' : ''}${block}`;
      parse(newText.replace(/^\ufeff/, ''));
      return newText;
    },
    remove: (text) => (text.includes(INTEGRATION_MARKER) ? removeTables(text) || undefined : text),
  };
}
