import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { isDirectory } from '../../host/fs/files.ts';
import { buildDirectory } from '../../host/fs/paths.ts';
import { watchPath } from '../../host/fs/watch.ts';
import type { Services } from '../services.ts';
import { repairSnapshot } from './build-snapshot.ts';

/** Recreates the files of the session's `live` directory when they are deleted, because a takeover needs them. */
export function maintainLiveDirectory({ session, recovery }: Services): void {
  const { files, problems } = recovery.runtime;
  const repairFiles = (): void => {
    if (!isDirectory(files.directory)) return;
    problems.tryRun(`the deleted files in ${files.live} could not be recreated`, () => {
      mkdirSync(files.exits, { recursive: true, mode: 0o700 });
      for (const { pty } of session.panes.values()) {
        const exitFile = pty?.handle.exitFile;
        if (exitFile && !existsSync(exitFile)) appendFileSync(exitFile, '');
      }
      if (!existsSync(files.state)) recovery.journalAccess.journal.rewrite();
      repairSnapshot();
    });
  };
  for (const path of [files.live, buildDirectory])
    session.scope.add(watchPath(path, repairFiles, { ignoreWrites: true }));
  repairFiles();
}
