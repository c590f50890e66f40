import { existsSync, realpathSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { systemClock, Timer } from '../../base/clock.ts';
import { type Dispose, Scope } from '../../base/scope.ts';
import { isDirectory } from './files.ts';

const DEBOUNCE_MS = 40; // an editor saves a file in several operations
const RETRY_MS = 2000;

/**
 * Calls `onChange`, debounced, when the file at `path` or the entries of that directory change. The watch is by name,
 * so `path` may be replaced, deleted, a symlink, or not exist yet.
 */
export function watchPath(path: string, onChange: () => void, { ignoreWrites = false } = {}): Dispose {
  let watchers = new Scope();
  const debounceTimer = new Timer(systemClock, () => {
    resetWatchers();
    onChange();
  });

  const watchDirectory = (directory: string, entryName?: string): void => {
    const watcher = watch(directory, { persistent: false }, (eventType, name) => {
      if (ignoreWrites && eventType === 'change') return;
      // The watcher reports the name of `directory` itself when the directory is moved or deleted.
      if (!entryName || !name || name === entryName || name === basename(directory)) debounceTimer.restart(DEBOUNCE_MS);
    });
    watcher.on('error', () => debounceTimer.start(RETRY_MS));
    watchers.add(() => watcher.close());
  };

  const watchName = (name: string): void => {
    if (isDirectory(dirname(name))) watchDirectory(dirname(name), basename(name));
    else watchName(dirname(name));
  };

  function resetWatchers(): void {
    watchers.dispose();
    watchers = new Scope();
    try {
      watchName(path);
      if (isDirectory(path)) watchDirectory(path);
      else if (existsSync(path) && realpathSync(path) !== path) watchName(realpathSync(path));
    } catch {
      // The system's watch limit was reached, or a directory was just deleted.
      debounceTimer.start(RETRY_MS);
    }
  }

  resetWatchers();
  return () => {
    debounceTimer.cancel();
    watchers.dispose();
  };
}
