/** Finds an agent's conversation id in the files that the agent writes. Used when no hook has reported the id. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listDirectory, readHead } from '../fs/files.ts';

/** A manifest's `[resume.find]`. */
export interface ConversationFiles {
  home: string;
  home_variable?: string;
  files: string;
  id_key: string;
  holds: string[];
}

export interface WriterProcess {
  pid: number;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Wall-clock time. Files last modified before `sinceMs` belong to another process. */
  sinceMs: number;
}

// Only the last names in sort order are scanned: names that contain a date sort chronologically.
const MAX_SCANNED_DIRECTORIES = 2;
const MAX_SCANNED_FILES = 100;
const HEAD_BYTES = 4096;

function expandGlob(directory: string, [segment, ...remainingSegments]: string[]): string[] {
  if (segment === undefined) return [directory];
  const listNewestNames = (): string[] =>
    listDirectory(directory)
      .sort()
      .slice(remainingSegments.length > 0 ? -MAX_SCANNED_DIRECTORIES : -MAX_SCANNED_FILES);
  return (segment === '*' ? listNewestNames() : [segment]).flatMap((name) =>
    expandGlob(join(directory, name), remainingSegments),
  );
}

/** Returns the ids of the conversations that may belong to process `pid`. */
export function findConversations(
  searchConfig: ConversationFiles,
  { pid, cwd, env, sinceMs }: WriterProcess,
): string[] {
  const home = env[searchConfig.home_variable ?? ''] || join(env.HOME ?? '', searchConfig.home);
  const expandPlaceholders = (text: string): string =>
    text.replaceAll('{pid}', String(pid)).replaceAll('{cwd}', () => JSON.stringify(cwd).slice(1, -1));
  const readConversationId = (path: string): string[] => {
    const stats = statSync(path, { throwIfNoEntry: false });
    const head = stats?.isFile() && stats.mtimeMs >= sinceMs ? readHead(path, HEAD_BYTES) : '';
    if (!searchConfig.holds.every((text) => head.includes(expandPlaceholders(text)))) return [];
    return head.split(`"${searchConfig.id_key}":"`)[1]?.match(/^\w[\w.-]{0,127}(?=")/) ?? [];
  };
  try {
    return expandGlob(home, expandPlaceholders(searchConfig.files).split('/')).flatMap(readConversationId);
  } catch {
    // The agent owns these files, so they may be unreadable.
    return [];
  }
}
