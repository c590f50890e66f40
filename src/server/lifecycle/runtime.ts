import { mkdirSync, rmSync } from 'node:fs';
import { recordMachineName } from '../../host/fs/machine-name.ts';
import { ensurePrivateDirectory } from '../../host/fs/paths.ts';
import { SessionFiles } from '../../host/session/files.ts';
import { acquireLock, readClaimOwner, readLockOwner } from '../../host/session/lock.ts';
import type { SessionAddress } from '../../host/session/sessions.ts';
import { DirtyFlagFile } from '../persistence/dirty-flag-file.ts';
import { generateKey } from '../persistence/encrypted-file.ts';
import { Problems, type SessionStorage } from '../persistence/storage.ts';
import { Log } from '../session/log.ts';
import { type InheritedState, takeInheritedState } from './holder.ts';

/** The resources that a server owns while it holds the session lock. */
export interface ServerRuntime extends SessionStorage {
  /** The state inherited from the previous server. Undefined if the panes exited with that server. */
  inheritedState?: InheritedState;
  release(): void;
}

/** Acquires the session lock. Returns undefined if the parent holder is not the one recorded in `files.holder`. */
export function acquireServerRuntime({ session, socket }: SessionAddress): ServerRuntime | undefined {
  const holderProblems: string[] = [];
  const inheritedState = takeInheritedState((problem) => holderProblems.push(problem));
  const files = new SessionFiles(session);
  ensurePrivateDirectory(files.directory);
  const findOtherHolderPid = (): number | undefined => {
    const pid = readClaimOwner(files.holder);
    return pid === inheritedState?.holderPid ? undefined : pid;
  };
  // The holder is checked again under the lock, because another server may have started and exited in between.
  const unlock = findOtherHolderPid() ? undefined : acquireLock(files.directory);
  if (!unlock || findOtherHolderPid()) {
    if (inheritedState && findOtherHolderPid()) return undefined;
    throw new Error(
      `a server is already running on ${socket} (pid ${readLockOwner(files.directory) ?? findOtherHolderPid()})`,
    );
  }
  if (!inheritedState) rmSync(files.live, { recursive: true, force: true });
  mkdirSync(files.exits, { recursive: true, mode: 0o700 });
  recordMachineName();
  const log = new Log(files.log);
  const release = (): void => {
    for (const path of [files.holder, files.live]) rmSync(path, { recursive: true, force: true });
    unlock();
    recordMachineName();
  };
  const key = inheritedState?.key ?? generateKey();
  const problems = new Problems(log);
  if (holderProblems.length > 0) {
    problems.report('holder', `the holder's environment was only partially loaded: ${holderProblems.join('; ')}`);
  }
  return { files, log, problems, dirtyFlags: new DirtyFlagFile(files.dirtyFlags), key, inheritedState, release };
}
