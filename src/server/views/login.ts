/** Connects panes to the SSH agent and desktop environment of the most recently attached user. */
import { realpathSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { Emitter } from '../../base/emitter.ts';
import type { Scope } from '../../base/scope.ts';
import { ensurePrivateDirectory, getSshAgentPath } from '../../host/fs/paths.ts';
import { DESKTOP_VARIABLES } from '../../host/process/environment.ts';
import { ApiError } from '../../protocol/errors.ts';
import { OK } from '../rpc/context.ts';
import type { FeatureHandlers, Services } from '../services.ts';
import type { Session } from '../session/session.ts';

const MAX_AGENT_SOCKETS = 16;

const registrationsBySession = new WeakMap<Session, Emitter<AgentRegistration>>();

/**
 * Returns the real path of `path` if it is a socket owned by this user. Resolving symlinks prevents the stable link
 * from pointing to itself.
 */
function resolveOwnedSocket(path: string | undefined): string | undefined {
  try {
    const stats = statSync(path ?? '');
    return stats.isSocket() && stats.uid === process.getuid?.() ? realpathSync(path as string) : undefined;
  } catch {
    return undefined;
  }
}

type AgentRegistration = { socket: string; scope: Scope };

const getRegistrations = (session: Session): Emitter<AgentRegistration> =>
  registrationsBySession.getOrInsertComputed(session, () => new Emitter());

export const loginHandlers = {
  'server.ssh_agent.register': ({ socket_path }, { session, peer }) => {
    const socket = isAbsolute(socket_path) ? resolveOwnedSocket(socket_path) : undefined;
    if (!socket)
      throw new ApiError('invalid_ssh_agent', 'socket_path: must be the absolute path of a socket that you own');
    peer.isStreaming = true;
    getRegistrations(session).emit({ socket, scope: peer.scope });
    return OK;
  },
} satisfies FeatureHandlers;

export function trackLogins({ session, viewers, recovery }: Services): void {
  const linkPath = getSshAgentPath(session.address.session);
  /** Ordered from newest to oldest. */
  let agentSockets = [recovery.runtime.inheritedState && linkPath, process.env.SSH_AUTH_SOCK].flatMap(
    (path) => resolveOwnedSocket(path) ?? [],
  );
  const updateAgentLink = (): void => {
    agentSockets = [...new Set(agentSockets)].filter(resolveOwnedSocket).slice(0, MAX_AGENT_SOCKETS);
    recovery.runtime.problems.tryRun('the ssh agent symlink could not be updated', () => {
      rmSync(agentSockets[0] ? `${linkPath}.new` : linkPath, { force: true });
      if (!agentSockets[0]) return;
      ensurePrivateDirectory(dirname(linkPath));
      symlinkSync(agentSockets[0], `${linkPath}.new`);
      renameSync(`${linkPath}.new`, linkPath);
    });
  };
  updateAgentLink();
  session.scope.add(() => rmSync(linkPath, { force: true }));
  getRegistrations(session).on(({ socket, scope }) => {
    const wasKnown = agentSockets.includes(socket);
    agentSockets = [socket, ...agentSockets];
    updateAgentLink();
    scope.add(() => {
      if (!wasKnown) agentSockets = agentSockets.filter((other) => other !== socket);
      if (!session.scope.disposed) updateAgentLink();
    });
  });
  viewers.attached.on(({ options: { env, remote, resumed }, isUser, peer, scope }) => {
    if (!env || !isUser || peer.readOnly) return;
    if (!remote) {
      session.persisted.desktopEnv = Object.fromEntries(
        Object.entries(env).filter(([name]) => DESKTOP_VARIABLES.includes(name)),
      );
      session.changed.emit();
    }
    const agentSocket = resolveOwnedSocket(env.SSH_AUTH_SOCK);
    if (!agentSocket) return;
    // After a remote client reconnects, its new forwarded agent takes priority, because the old socket may still exist
    // but be stale.
    agentSockets = resumed && !remote ? [...agentSockets, agentSocket] : [agentSocket, ...agentSockets];
    updateAgentLink();
    scope.add(() => {
      // A forwarded agent stops working when its connection closes, so it gets the lowest priority.
      if (remote) agentSockets = [...agentSockets.filter((other) => other !== agentSocket), agentSocket];
      if (!session.scope.disposed) updateAgentLink();
    });
  });
}
