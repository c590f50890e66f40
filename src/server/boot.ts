import { rmSync } from 'node:fs';
import { systemClock } from '../base/clock.ts';
import { Scope } from '../base/scope.ts';
import { loadNativePty } from '../host/pty/native.ts';
import type { SessionAddress } from '../host/session/sessions.ts';
import { VERSION } from '../protocol/version.ts';
import { resumeFirstPrompts } from './agents/first-prompt.ts';
import { Alerts } from './alerts/alerts.ts';
import { Push } from './alerts/push/push.ts';
import { WebPush } from './alerts/push/web-push.ts';
import { trackCheckpoints } from './checkpoints/tracker.ts';
import { trackConversations } from './conversation/feature.ts';
import { runCommandsOnEvents } from './events/event-commands.ts';
import { EventWaits } from './events/event-waits.ts';
import { FEATURES, HANDLERS } from './features.ts';
import { withActivityTracking } from './lifecycle/activity.ts';
import { maintainListener } from './lifecycle/listener.ts';
import { maintainLiveDirectory } from './lifecycle/live-directory.ts';
import { checkLoginContext } from './lifecycle/login-context.ts';
import { Recovery, readSavedSession } from './lifecycle/recovery.ts';
import { acquireServerRuntime } from './lifecycle/runtime.ts';
import { restoreTopology } from './persistence/records.ts';
import { StateJournal } from './persistence/state-journal.ts';
import { Plugins } from './plugins/plugins.ts';
import { reportSharedLogins } from './profiles/shared-logins.ts';
import { checkMemoryGate, watchMemory } from './resources/memory.ts';
import { trackResumePlans } from './resume/feature.ts';
import { markInterruptedTurns } from './resume/interrupted-turn.ts';
import { resumePanes } from './resume/resume.ts';
import { scrubRecords } from './resume/scrub.ts';
import { scrubLayoutFiles } from './resume/scrub-files.ts';
import { Connection } from './rpc/connection.ts';
import { type DispatchOptions, dispatch } from './rpc/dispatch.ts';
import type { Services } from './services.ts';
import { EventLog } from './session/event-log.ts';
import { Session } from './session/session.ts';
import { Settings } from './session/settings.ts';
import { trackLogins } from './views/login.ts';
import { pruneUploads } from './views/uploads.ts';
import { Viewers } from './views/viewers.ts';
import { trackWorktreeStatus } from './worktrees/status-tracker.ts';
import './tune-first.ts';

/** Serves a session until it is stopped. */
export async function runServer(address: SessionAddress): Promise<void> {
  process.on('SIGHUP', () => {});
  loadNativePty();

  const runtime = acquireServerRuntime(address);
  if (!runtime) return;
  const { files, key, log, dirtyFlags, problems, inheritedState } = runtime;
  const journal = new StateJournal(files.state, key);
  const records = readSavedSession(runtime, journal);

  const scope = new Scope();
  const events = new EventLog(dirtyFlags.previous.lastEvent);
  const session = new Session(address, scope, systemClock, new Settings(scope), FEATURES, events);
  Object.assign(records.records, scrubRecords(session.settings, records.records));
  scrubLayoutFiles(session.settings, runtime, Boolean(inheritedState));
  restoreTopology(session, records);
  const recovery = new Recovery(session, runtime, journal, records);
  trackResumePlans(session);
  const conversations = trackConversations(session, recovery, (notice) => void alerts.raise(notice));
  const viewers = new Viewers(session);
  const alerts = new Alerts(session, viewers, recovery.journalAccess);
  reportSharedLogins(session, (notice) => void alerts.raise(notice));
  const reportInternalError = (error: unknown): void => log.writeInternalError(error);
  viewers.attached.on(() => void pruneUploads(session).catch(reportInternalError));
  const stopServer = (signal?: string): void => {
    log.writeLine(`stopping on ${signal ?? 'request'}`);
    viewers.closeAll('the server has stopped');
    const steps = [
      () => recovery.saveForStop(signal === undefined),
      () => recovery.holderSupervisor.holder.kill(),
      () => rmSync(address.socket, { force: true }),
      runtime.release,
      () => scope.dispose(),
      ...Array.from(session.panes.values(), (pane) => () => pane.scope.dispose()),
    ];
    for (const step of steps) problems.tryRun('a shutdown step failed', step);
    process.exit(0);
  };
  const plugins = new Plugins(session, (problem, title) => alerts.showProblem(problem, title));
  const push = new Push(session, alerts, recovery);
  const services: Services = {
    push,
    webPush: new WebPush(session, alerts, recovery.journalAccess),
    eventWaits: new EventWaits(events, recovery.journalAccess),
    plugins,
    session,
    viewers,
    alerts,
    conversations,
    recovery,
    stop: stopServer,
    reportInternalError,
  };
  trackWorktreeStatus(services);
  trackCheckpoints(session);
  watchMemory(services);
  runCommandsOnEvents(session, (problem) => alerts.showProblem(problem));

  const options: DispatchOptions<Services> = {
    services,
    handlers: withActivityTracking(HANDLERS),
    idempotency: recovery.idempotencyStore,
    gateCall: checkMemoryGate,
    saveState: () => recovery.stateSaver.commit(),
    reportInternalError,
  };
  await maintainListener(
    services,
    (socket) => new Connection(socket, session, (line, peer, onAnswered) => dispatch(options, line, peer, onAnswered)),
  );
  try {
    // Every `paneAdded` listener must be registered before this call.
    recovery.restore(records);
    alerts.showRecoveryProblems(problems);
    trackLogins(services);
    services.viewers.attached.on(() => void checkLoginContext(problems).catch(services.reportInternalError));
    maintainLiveDirectory(services);
    resumeFirstPrompts(services);
    if (!inheritedState) markInterruptedTurns(session);
    if (!inheritedState) void resumePanes(services);
  } catch (error) {
    reportInternalError(error);
    process.exit(1);
  }
  plugins.start();
  log.writeLine(`covey ${VERSION} ${inheritedState ? 'took over' : 'started with'} ${session.panes.size} panes`);

  process.on('uncaughtException', reportInternalError);
  // A closed terminal or pipe must not make each error report raise another uncaught exception.
  process.stderr.on('error', () => {});
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, stopServer);
  await new Promise(() => {});
}
