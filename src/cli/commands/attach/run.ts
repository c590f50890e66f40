import { ApiError, isApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';
import { isTerminal } from '../../output/print.ts';
import { findPane } from '../pane/find-pane.ts';

interface AttachOptions {
  /** The only pane to show. */
  target?: string;
  pane_id?: string;
  read_only?: boolean;
  untilWorkspaceCloses?: boolean;
}

export function requireTerminal(): void {
  if (isTerminal(0) && isTerminal(1)) return;
  throw new ApiError('not_a_terminal', 'attaching requires a terminal', '`covey --help` lists the other commands');
}

/** Ensures that there is a workspace to attach to, and returns the pane id of `requestedTarget`. */
export async function prepareView(
  invocation: Invocation<unknown>,
  requestedTarget: string | undefined,
  canStart: boolean,
): Promise<string | undefined> {
  await invocation.connect({ start: canStart, origin: 'person' });
  const paneId = requestedTarget === undefined ? undefined : (await findPane(invocation, requestedTarget)).pane_id;
  if (canStart && (await invocation.call('workspace.list', {})).workspaces.length === 0) {
    await invocation.call('workspace.create', { focus: true });
  }
  await invocation.close();
  return paneId;
}

/** A pane's variables outlive it in a program that has its own terminals, such as a tmux server started there. */
async function isInsideCallerPane(invocation: Invocation<unknown>): Promise<boolean> {
  const { caller } = invocation.server;
  if (!caller) return false;
  const { COVEY_TERMINAL_ID, TERM_PROGRAM, STY, ZELLIJ } = process.env;
  try {
    const { pane } = await invocation.call('pane.get', { pane_id: caller });
    if (pane.exit_code !== undefined || pane.terminal_id !== (COVEY_TERMINAL_ID ?? pane.terminal_id)) return false;
    // covey removes these variables from its panes.
    const isOtherTerminal = (TERM_PROGRAM ?? STY ?? ZELLIJ) !== undefined;
    return !isOtherTerminal || /^(tmux|screen|zellij)/.test(pane.command ?? '');
  } catch (error) {
    if (isApiError(error, 'pane_not_found') || isApiError(error, 'server_not_running')) return false;
    throw error;
  } finally {
    await invocation.close();
  }
}

export async function attach(
  invocation: Invocation<unknown>,
  { target, pane_id, read_only, untilWorkspaceCloses }: AttachOptions,
): Promise<number> {
  const { server, connector, program } = invocation;
  if (await isInsideCallerPane(invocation)) {
    const hint = 'use the prefix keys here, or `covey --session NAME` for another session';
    throw new ApiError('nested_attach', `this is already a pane of session ${server.session}`, hint);
  }
  server.caller = undefined;
  requireTerminal();
  const requestedTarget = target ?? pane_id;
  const paneId = await prepareView(invocation, requestedTarget, requestedTarget === undefined && !read_only);
  const serverEnv = { COVEY_SOCKET: server.socket, HERDR_SOCKET_PATH: server.socket, COVEY_SESSION: undefined };
  return program.attach({
    server: { connect: () => connector.open() },
    paneId,
    single: target !== undefined,
    readOnly: read_only,
    untilWorkspaceCloses,
    serverEnv,
  });
}

export const run = (invocation: Invocation<AttachOptions>): Promise<number> => attach(invocation, invocation.values);
