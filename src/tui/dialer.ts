/** Opens the streams of a `ServerConnection`: to the local socket, or through a bridge on another machine. */
import type { Duplex } from 'node:stream';
import { type BridgeProcess, createBridgeStream, dialBridge } from '../client/remote/dial.ts';
import type { Route } from '../client/remote/route.ts';
import type { BridgeRequest, Greeting } from '../protocol/bridge.ts';
import { isApiError } from '../protocol/errors.ts';

export interface RemoteServer {
  route: Route;
  request: BridgeRequest;
  /** Opened before the interface acquired the terminal, so that ssh could prompt. */
  first?: BridgeProcess;
}

/**
 * `isInteractive` means that the user requested the connection and the terminal is released: ssh may prompt, and a
 * server may start.
 */
export type Dialer = (isInteractive: boolean, signal: AbortSignal) => Promise<{ stream: Duplex; greeting?: Greeting }>;

export function createRemoteDialer({ route, request, first }: RemoteServer, readOnly: boolean): Dialer {
  let initialConnection = first;
  let unshared = false;
  return async (isInteractive, signal) => {
    try {
      const shouldStart = isInteractive && !readOnly;
      const bridgeConnection =
        initialConnection ??
        (await dialBridge(
          route,
          { ...request, start: shouldStart },
          { mayPrompt: isInteractive, bypassSharedConnection: unshared },
          signal,
        ));
      initialConnection = undefined;
      return { stream: createBridgeStream(bridgeConnection), greeting: bridgeConnection.greeting };
    } catch (error) {
      unshared = isApiError(error, 'remote_timeout');
      throw error;
    }
  };
}
