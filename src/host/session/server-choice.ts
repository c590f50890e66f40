/** Selects the server that a command connects to, and records the reason. */
import { resolve } from 'node:path';
import { ApiError } from '../../protocol/errors.ts';
import { getSessionName, getSocketPath, MAX_SOCKET_PATH_BYTES } from '../fs/paths.ts';

export interface ServerChoice {
  socket: string;
  session: string;
  /** A phrase that follows the word "chosen" in messages, such as "by --socket". */
  reason: string;
  /** The pane that this process runs in, if it belongs to the chosen server. */
  caller?: string;
  /** Whether this process runs in a pane of any server. */
  insidePane: boolean;
}

export interface ServerRequest {
  socket?: string;
  session?: string;
  /** Reads the HERDR_* variables instead of the COVEY_* variables. */
  asHerdr?: boolean;
}

export const isSessionName = (name: string): boolean => /^(?!\.\.?$)[\w.-]{1,64}$/.test(name);

function resolveBySession(session: string, reason: string): Omit<ServerChoice, 'insidePane'> {
  if (isSessionName(session)) return { socket: getSocketPath(session), session, reason };
  const hint = 'a name is up to 64 letters, digits, dots, dashes and underscores';
  throw new ApiError('invalid_session', `"${session}", chosen ${reason}, cannot name a session`, hint);
}

function resolveBySocket(path: string, reason: string): Omit<ServerChoice, 'insidePane'> {
  const socket = resolve(path);
  // The system would silently truncate a longer path.
  if (path && Buffer.byteLength(socket) <= MAX_SOCKET_PATH_BYTES)
    return { socket, session: getSessionName(socket), reason };
  const hint = `a socket's full path is 1 to ${MAX_SOCKET_PATH_BYTES} bytes`;
  throw new ApiError('invalid_socket', `"${path}", chosen ${reason}, cannot be a socket`, hint);
}

export function chooseServer({ socket, session, asHerdr }: ServerRequest, env = process.env): ServerChoice {
  if (socket !== undefined && session !== undefined) {
    throw new ApiError('invalid_session', 'a socket and a session were both given', 'give only one');
  }
  const [socketVariable, sessionVariable, paneVariable] = asHerdr
    ? ['HERDR_SOCKET_PATH', 'HERDR_SESSION', 'HERDR_PANE_ID']
    : ['COVEY_SOCKET', 'COVEY_SESSION', 'COVEY_PANE_ID'];
  const [inheritedSocket, requestedSession, paneId] = [socketVariable, sessionVariable, paneVariable].map(
    (name) => env[name as string],
  );
  const resolveChoice = (): Omit<ServerChoice, 'insidePane'> => {
    if (socket !== undefined) return resolveBySocket(socket, 'by --socket');
    if (session !== undefined) return resolveBySession(session, 'by name');
    // Panes inherit HERDR_SESSION but never COVEY_SESSION, so only COVEY_SESSION is an explicit request by the user.
    if (requestedSession && !(asHerdr && inheritedSocket))
      return resolveBySession(requestedSession, `by ${sessionVariable}`);
    return inheritedSocket
      ? resolveBySocket(inheritedSocket, `by ${socketVariable}`)
      : resolveBySession('default', 'by default');
  };
  const choice = resolveChoice();
  const isCallerServer = Boolean(inheritedSocket) && resolve(inheritedSocket as string) === choice.socket;
  return { ...choice, caller: (isCallerServer && paneId) || undefined, insidePane: Boolean(paneId) };
}
