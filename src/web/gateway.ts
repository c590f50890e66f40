import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { systemClock } from '../base/clock.ts';
import { getErrorMessage } from '../base/text.ts';
import { watchPath } from '../host/fs/watch.ts';
import { type AccessLevel, getWebDirectory, type WebOptions } from '../host/session/web-tokens.ts';
import { ApiError } from '../protocol/errors.ts';
import { findAccessByHash, findAccessByToken, isSameOriginRequest, TokenBucket } from './access-control.ts';
import { BrowserConnection } from './browser-connection.ts';
import { BOOTSTRAP_PAGE, FILES, HEADERS, type StaticFile } from './files.ts';
import { ACCESS_HEADER, CLOSE_CODES, MAX_MESSAGE_BYTES, SUBPROTOCOL } from './wire.ts';

const MAX_CONNECTIONS = 256;
const MAX_CONNECTIONS_PER_TOKEN = 16;
const HTTP_LIMITS = { maxHeaderSize: 16_384, headersTimeout: 10_000, requestTimeout: 10_000 };

class Gateway {
  private readonly webSocketServer = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols: () => SUBPROTOCOL,
  });
  /** Maps each connection to the token that authenticated it. */
  private readonly connections = new Map<BrowserConnection, string>();
  /** Separate buckets, so that unauthenticated or read-only clients cannot exhaust the rate limit for full access. */
  private readonly rateLimits = {
    anonymous: new TokenBucket(systemClock, 30, 1),
    'read-only': new TokenBucket(systemClock, 100, 10),
    full: new TokenBucket(systemClock, 100, 10),
  };

  constructor(private readonly options: WebOptions) {}

  handleRequest(request: IncomingMessage, response: ServerResponse): void {
    const [status, file, access] = this.resolveFile(request);
    response.writeHead(status, {
      ...HEADERS,
      'content-type': file?.type.startsWith('image/') ? file.type : `${file?.type ?? 'text/plain'}; charset=utf-8`,
      ...(access && { [ACCESS_HEADER]: access }),
      ...(status === 401 && { 'www-authenticate': 'Bearer' }),
      ...(status !== 200 && { connection: 'close' }),
    });
    response.end(file?.body);
  }

  handleUpgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const rejectUpgrade = (status: number): void => {
      stream.on('error', () => {});
      stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`, () => stream.destroy());
    };
    const [protocol, token = ''] = (request.headers['sec-websocket-protocol'] ?? '').split(/ *, */);
    const access = protocol === SUBPROTOCOL ? findAccessByToken(this.options.session, token) : undefined;
    const sameTokenConnections = [...this.connections.values()].filter((other) => other === token);
    if (!request.headers.origin || !isSameOriginRequest(request, this.options)) rejectUpgrade(403);
    else if (!this.rateLimits[access ?? 'anonymous'].take() || sameTokenConnections.length >= MAX_CONNECTIONS_PER_TOKEN)
      rejectUpgrade(429);
    else if (!access) rejectUpgrade(401);
    else {
      this.webSocketServer.handleUpgrade(request, stream, head, (socket) => {
        const connection = new BrowserConnection(socket, access === 'read-only', this.options.open);
        this.connections.set(connection, token);
        socket.on('close', () => this.connections.delete(connection));
      });
    }
  }

  closeRevokedConnections(): void {
    for (const [connection, token] of this.connections)
      if (!findAccessByToken(this.options.session, token)) connection.close(CLOSE_CODES.revoked);
  }

  private resolveFile(request: IncomingMessage): [status: number, file?: StaticFile, access?: AccessLevel] {
    if (!isSameOriginRequest(request, this.options)) return [403];
    if (request.method !== 'GET' && request.method !== 'HEAD') return [405];
    const url = URL.parse(`http://page${request.url}`);
    if (url?.pathname === '/') return [401, BOOTSTRAP_PAGE];
    const access = findAccessByHash(this.options.session, url?.searchParams.get('key') ?? '');
    if (!this.rateLimits[access ?? 'anonymous'].take()) return [429];
    if (!url || !access) return [401];
    return FILES.has(url.pathname) ? [200, FILES.get(url.pathname), access] : [404];
  }
}

function createListener({ tls }: WebOptions): Server {
  try {
    return tls ? createTlsServer({ ...HTTP_LIMITS, ...tls, handshakeTimeout: 10_000 }) : createServer(HTTP_LIMITS);
  } catch (error) {
    throw new ApiError('invalid_certificate', `the certificate and key cannot be used: ${getErrorMessage(error)}`);
  }
}

/** Resolves to the listening port, and serves until the process exits. */
export async function serveWeb(options: WebOptions): Promise<number> {
  const { hostname, port, session } = options;
  const gateway = new Gateway(options);
  const server = createListener(options);
  server.maxConnections = MAX_CONNECTIONS;
  server.on('request', (request, response) => gateway.handleRequest(request, response));
  server.on('upgrade', (request, stream, head) => gateway.handleUpgrade(request, stream, head));
  await once(server.listen(port, hostname.replace(/^\[|\]$/g, '')), 'listening').catch((error) => {
    throw new ApiError('cannot_listen', getErrorMessage(error), 'choose another --port or --host');
  });
  watchPath(getWebDirectory(session), () => gateway.closeRevokedConnections());
  return (server.address() as AddressInfo).port;
}
