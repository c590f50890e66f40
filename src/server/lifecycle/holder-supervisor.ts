import type { Server } from 'node:net';
import { Timer } from '../../base/clock.ts';
import { getDescriptor, setNonBlocking } from '../../host/fs/descriptors.ts';
import type { Pty } from '../../host/pty/pty.ts';
import { recordClaim } from '../../host/session/lock.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { deleteOtherSnapshots, snapshotBuild } from './build-snapshot.ts';
import { Holder } from './holder.ts';
import type { ServerRuntime } from './runtime.ts';

const RETRY_MS = 2000;
/** The bundle that exports `runServer`. */
export const SERVER_BUNDLE = 'server-boot.cjs';

/** Ensures that a holder process always has this session's PTY descriptors open. */
export class HolderSupervisor {
  readonly holder: Holder;
  private listener: Server | undefined;
  private readonly heldPtys = new Map<Pane, Pty>();
  private isStale = true;
  private isFirstHolder = true;
  private readonly retryTimer: Timer;

  constructor(
    private readonly session: Session,
    private readonly runtime: ServerRuntime,
  ) {
    this.holder = new Holder(runtime.log.fd, runtime.inheritedState?.holderPid);
    this.retryTimer = new Timer(session.clock, () => this.replaceHolder());
    session.scope.add(() => this.retryTimer.cancel());
    this.holder.exited.on(() => {
      runtime.log.writeLine('the holder was killed');
      this.replaceHolder();
    });
  }

  setListener(listener: Server | undefined): void {
    this.listener = listener;
    this.isStale = true;
  }

  /** Marks the holder as stale if the PTY of `pane` has changed because its program started or exited. */
  syncPane(pane: Pane): void {
    const { pty } = pane;
    if (pty === this.heldPtys.get(pane)) return;
    if (pty) this.heldPtys.set(pane, pty);
    else this.heldPtys.delete(pane);
    this.isStale = true;
  }

  replaceHolderIfStale(): void {
    if (this.isStale) this.replaceHolder();
  }

  /** Returns false if no holder could be started. `upgrade` is a command that the new holder tries first. */
  replaceHolder(upgrade?: string[]): boolean {
    const { listener, session } = this;
    const { files, key, problems } = this.runtime;
    const socketFd = listener && getDescriptor(listener);
    if (!listener || socketFd === undefined || session.scope.disposed) return false;
    this.isStale = false;
    const openPtys = [...this.heldPtys].filter(([, pty]) => pty.isOpen);
    const terminals = Object.fromEntries(openPtys.map(([pane, pty]) => [pane.terminalId, pty.handle]));
    const isStarted = problems.tryRun('no holder could be started, so a crash would end new panes', () => {
      const entry = snapshotBuild(files.builds, SERVER_BUNDLE, session.address);
      this.holder.replace(
        { key, socketFd, terminals },
        { ...session.address, entry, upgrade, directory: files.directory },
        (pid) => problems.tryRun('the holder could not be recorded', () => recordClaim(files.holder, pid)),
      );
      if (this.isFirstHolder) deleteOtherSnapshots(files.builds);
      this.isFirstHolder = false;
    });
    // This is also needed after a failed spawn, because libuv clears O_NONBLOCK first.
    setNonBlocking(listener);
    for (const [, pty] of openPtys) pty.restoreNonBlocking();
    if (!isStarted) this.retryTimer.start(RETRY_MS);
    return isStarted;
  }
}
