import { runInSlices } from '../../base/steps.ts';
import { getErrorMessage } from '../../base/text.ts';
import { ApiError, isApiError } from '../../protocol/errors.ts';
import type { Method } from '../../protocol/method.ts';
import { type MethodName, methods } from '../../protocol/methods.ts';
import { appliesToCall, type Reply, type Request } from '../../protocol/wire.ts';
import { currentSender } from '../pane/input.ts';
import { type Context, getSender, type Handlers, type Peer } from './context.ts';
import { type IdempotencyStore, NO_PROGRESS } from './idempotency.ts';
import { encodeLongRead, isLongRead } from './long-reply.ts';
import { readRequest, validateCall } from './requests.ts';
import { checkSkew } from './skew.ts';

const MAX_PENDING_REQUESTS = 5000;

export interface DispatchOptions<Services extends Pick<Context, 'session'>> {
  /** Copied into each request's context. */
  services: Services;
  handlers: Handlers<Context & Services>;
  idempotency: IdempotencyStore;
  /** Delays or rejects a call. Returns undefined if the call may run immediately. */
  gateCall(context: Context, method: Method, params: object): Promise<void> | undefined;
  saveState(): void;
  reportInternalError(error: unknown): void;
}

const isWrite = (name: string): boolean => methods[name as MethodName]?.effect === 'write';

function runRequest<Services extends Pick<Context, 'session'>>(
  { handlers, idempotency, gateCall }: DispatchOptions<Services>,
  request: Request,
  context: Context & Services,
): object | Promise<object> {
  const { peer } = context;
  if (request.id === undefined && !peer.isPersistent) throw new ApiError('invalid_request', 'id: is missing');
  if (peer.pendingRequestCount > MAX_PENDING_REQUESTS) {
    throw new ApiError('too_many_requests', `a connection may have ${MAX_PENDING_REQUESTS} requests open at most`);
  }
  checkSkew(request, peer.build);
  const { name, params } = validateCall(request);
  if (peer.readOnly && isWrite(name)) {
    throw new ApiError('read_only', `${name} is refused: this connection is read-only`);
  }
  const method: Method = methods[name];
  const isResumable = appliesToCall(method.resumable, params);
  const previousAttempt = request.once && isWrite(name) && idempotency.begin(request.once, name, isResumable);
  if (previousAttempt && 'result' in previousAttempt) return previousAttempt.result;
  if (previousAttempt) context.progress = previousAttempt;
  const handler = handlers[name] as (params: object, context: Context & Services) => object | Promise<object>;
  const runHandler = (): object | Promise<object> => currentSender.run(getSender(context), handler, params, context);
  return gateCall(context, method, params)?.then(runHandler) ?? runHandler();
}

/** Handles one request line and sends the reply. Catches every error that the handler throws. */
export function dispatch<Services extends Pick<Context, 'session'>>(
  options: DispatchOptions<Services>,
  line: string,
  peer: Peer,
  onAnswered: () => void,
): void {
  const scope = peer.scope.createChild();
  const afterReplyActions: (() => void)[] = [];
  let request: Request | undefined;
  let isAnswered = false;
  peer.pendingRequestCount++;

  const finishRequest = (reply: Reply | undefined, encoded?: Buffer[]): void => {
    if (reply) {
      if (request?.once) options.idempotency.end(request.once, reply);
      // State is saved before the reply, so that an acknowledged write survives a crash.
      if (request && isWrite(request.method)) options.saveState();
      peer.viewer?.flushState();
      peer.send(encoded ?? JSON.stringify(reply));
    }
    isAnswered = true;
    scope.dispose();
    peer.pendingRequestCount--;
    for (const action of afterReplyActions) action();
    onAnswered();
  };
  const sendResult = (result: object, encoded?: Buffer[]): void => {
    try {
      finishRequest(request?.id === undefined ? undefined : { id: request.id, result }, encoded);
    } catch (error) {
      // Serialising the reply failed, unless `isAnswered` is set, in which case an after-reply action threw.
      if (isAnswered) options.reportInternalError(error);
      else sendError(error);
    }
  };
  const sendError = (thrown: unknown): void => {
    if (!isApiError(thrown)) options.reportInternalError(thrown);
    const error = isApiError(thrown) ? thrown : new ApiError('internal_error', getErrorMessage(thrown));
    // Herdr omits the id for this error code, but a persistent connection needs it to match the reply.
    const shouldOmitId = error.code === 'invalid_request' && !peer.isPersistent;
    afterReplyActions.length = 0;
    finishRequest({ id: shouldOmitId ? '' : (request?.id ?? ''), error });
  };

  const sendResultInSlices = (result: object): void => {
    if (request?.id === undefined || !isLongRead(result)) sendResult(result);
    else runInSlices(encodeLongRead(request.id, result)).then((encoded) => sendResult(result, encoded), sendError);
  };

  let result: object | Promise<object>;
  try {
    request = readRequest(line);
    result = runRequest(options, request, {
      ...options.services,
      peer,
      scope,
      caller: request.caller,
      requestId: request.id,
      once: request.once,
      progress: NO_PROGRESS,
      runAfterReply: (action) => afterReplyActions.push(action),
    });
  } catch (error) {
    sendError(error);
    return;
  }
  if (result instanceof Promise) result.then(sendResultInSlices, sendError);
  else sendResult(result);
}
