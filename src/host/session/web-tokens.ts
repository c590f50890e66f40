/** The access tokens in a session's web page URLs. Each is stored in a private file, created on first request. */
import { randomBytes } from 'node:crypto';
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { readTextIfPresent, writeFileAtomically } from '../fs/files.ts';
import { getSessionDirectory } from '../fs/paths.ts';

export const ACCESS_LEVELS = ['full', 'read-only'] as const;
export type AccessLevel = (typeof ACCESS_LEVELS)[number];

export interface WebOptions {
  session: string;
  /** Opens a byte stream to the server. */
  open(): Promise<Duplex>;
  /** In the format of `URL.hostname`. */
  hostname: string;
  port: number;
  tls?: { cert: Buffer; key: Buffer };
  /** The origin that browsers use, if it differs from the listening address. */
  url?: string;
}

const VERSION = 'v1';
const TOKEN_BYTES = 24;
const TOKEN_FILES: Record<AccessLevel, string> = { full: 'full', 'read-only': 'read-only' };

export const getWebDirectory = (session: string): string => join(getSessionDirectory(session), 'web');

function readVersionedValue(session: string, name: string): string | undefined {
  const [version, value] =
    readTextIfPresent(join(getWebDirectory(session), name))
      ?.trim()
      .split(' ') ?? [];
  return version === VERSION ? value : undefined;
}

const writeVersionedValue = (session: string, name: string, value: string): void =>
  writeFileAtomically(join(getWebDirectory(session), name), `${VERSION} ${value}\n`);

export const readToken = (session: string, access: AccessLevel): string | undefined =>
  readVersionedValue(session, TOKEN_FILES[access]);

/** Returns a `readToken` that costs one stat(2) while the token is unchanged. */
export function createCachedTokenReader(session: string, access: AccessLevel): () => string | undefined {
  const path = join(getWebDirectory(session), TOKEN_FILES[access]);
  let cache: { changedMs?: number; token?: string } = {};
  return () => {
    const changedMs = statSync(path, { throwIfNoEntry: false })?.ctimeMs;
    if (changedMs !== cache.changedMs) cache = { changedMs, token: readToken(session, access) };
    return cache.token;
  };
}

export function issueToken(session: string, access: AccessLevel): string {
  const existingToken = readToken(session, access);
  if (existingToken) return existingToken;
  const path = join(getWebDirectory(session), TOKEN_FILES[access]);
  if (existsSync(path)) throw new Error(`${path} holds no token of format ${VERSION}; delete it to issue a new token`);
  const token = randomBytes(TOKEN_BYTES).toString('base64url');
  writeVersionedValue(session, TOKEN_FILES[access], token);
  return token;
}

export const revokeToken = (session: string, access: AccessLevel): void =>
  rmSync(join(getWebDirectory(session), TOKEN_FILES[access]), { force: true });

/** Returns the origin at which the page was last served. */
export const readAddress = (session: string): string | undefined => readVersionedValue(session, 'address');
export const saveAddress = (session: string, origin: string): void => writeVersionedValue(session, 'address', origin);
