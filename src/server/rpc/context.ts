import type { Emitter } from '../../base/emitter.ts';
import type { Scope } from '../../base/scope.ts';
import type { PaneLocation } from '../../core/topology.ts';
import type { Ancestor } from '../../host/process/peer.ts';
import type { EventLine } from '../../protocol/events.ts';
import type { MethodName, ParsedParams, Result } from '../../protocol/methods.ts';
import type { Build } from '../../protocol/version.ts';
import type { Request } from '../../protocol/wire.ts';
import type { Sender } from '../pane/input.ts';
import type { Session } from '../session/session.ts';
import type { Progress } from './idempotency.ts';

/** The other end of a connection. */
export interface Peer {
  readonly scope: Scope;
  origin: ParsedParams<'hello'>['origin'];
  readOnly: boolean;
  /** The client's covey build, if `hello` included it. */
  build?: Build;
  /** Whether the connection accepts more than one request. */
  isPersistent: boolean;
  /** Whether the peer receives event lines until it disconnects. */
  isStreaming: boolean;
  pendingRequestCount: number;
  /** Set while the peer is attached as a viewer. */
  viewer?: { readonly location: PaneLocation | undefined; flushState(): void };
  /** Whether the write buffer is above its high-water mark. Send nothing more until `drained` is emitted. */
  readonly isCongested: boolean;
  readonly drained: Emitter;
  /** The peer's process and its ancestors, read on first use. Empty if it has exited, undefined if it is unknown. */
  readAncestry(): Ancestor[] | undefined;
  push(line: EventLine): void;
  setIdleTimeout(timeoutMs: number): void;
  /** `json` is a JSON string, or the chunks of a complete line. */
  send(json: string | Buffer[]): void;
}

/** What every handler receives. Features extend it with the server's services. */
export interface Context {
  session: Session;
  peer: Peer;
  /** Disposed when the request has been answered or its sender has disconnected. */
  scope: Scope;
  /** The id of the pane that the request comes from. */
  caller?: string;
  requestId?: string;
  once?: Request['once'];
  /** The checkpoint store for the handler of a `resumable` method. */
  progress: Progress<unknown>;
  runAfterReply(action: () => void): void;
}

export type Handlers<HandlerContext extends Context = Context> = {
  [Name in MethodName]: (params: ParsedParams<Name>, context: HandlerContext) => Result<Name> | Promise<Result<Name>>;
};

export const getSender = ({ peer, caller, scope }: Context): Sender => ({ origin: peer.origin, caller, scope, peer });

export const OK = { type: 'ok' } as const;
