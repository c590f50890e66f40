/** Stores the files that a user on another machine pastes. Each has a private directory of its own. */
import { appendFile, lstat, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ensurePrivateDirectory, getSessionDirectory } from '../../host/fs/paths.ts';
import { ApiError } from '../../protocol/errors.ts';
import { MAX_UPLOAD_BYTES } from '../../protocol/uploads.ts';
import type { Peer } from '../rpc/context.ts';
import type { FeatureHandlers } from '../services.ts';
import type { Session } from '../session/session.ts';

const MAX_AGE_MS = 24 * 60 * 60_000;
const MAX_TOTAL_BYTES = 500 * 1024 * 1024;
const MAX_FILE_COUNT = 1000;
/** In UTF-16 units, each of which takes up to 3 of a file name's 255 bytes. */
const MAX_NAME_LENGTH = 80;

/** The incomplete upload of each connection. */
const uploadsByPeer = new WeakMap<Peer, { path: string; byteCount: number }>();

const getUploadDirectory = (session: Session): string => join(getSessionDirectory(session.address.session), 'pasted');

/** The result needs no quoting, and keeps the extension, by which agents recognise an image. */
const toSafeName = (name: string): string =>
  basename(name)
    .slice(-MAX_NAME_LENGTH)
    .replace(/[^\p{L}\p{M}\p{N}._-]/gu, '_')
    .replace(/^\.*$/, 'file');

const removeDirectory = (directory: string): Promise<void> => rm(directory, { recursive: true, force: true });

/** Removes expired uploads, and the oldest ones until there is room for one more. */
export async function pruneUploads(session: Session): Promise<void> {
  const root = getUploadDirectory(session);
  const uploads: { directory: string; mtimeMs: number; size: number }[] = [];
  for (const name of await readdir(root).catch(() => [])) {
    const directory = join(root, name);
    const [fileName = ''] = await readdir(directory).catch(() => []);
    const stats = await lstat(join(directory, fileName)).catch(() => undefined);
    if (stats) uploads.push({ directory, mtimeMs: stats.mtimeMs, size: stats.size });
  }
  let totalBytes = MAX_UPLOAD_BYTES;
  for (const [index, { directory, mtimeMs, size }] of uploads.sort((a, b) => b.mtimeMs - a.mtimeMs).entries()) {
    totalBytes += size;
    if (totalBytes > MAX_TOTAL_BYTES || index >= MAX_FILE_COUNT || Date.now() - mtimeMs > MAX_AGE_MS)
      await removeDirectory(directory);
  }
}

async function discardUpload(peer: Peer): Promise<void> {
  const upload = uploadsByPeer.get(peer);
  uploadsByPeer.delete(peer);
  if (upload) await removeDirectory(dirname(upload.path));
}

export const uploadHandlers = {
  'view.upload': async ({ name, offset, data, last }, { session, peer }) => {
    if (offset === 0) {
      await discardUpload(peer);
      await pruneUploads(session);
      const path = join(await mkdtemp(`${ensurePrivateDirectory(getUploadDirectory(session))}/`), toSafeName(name));
      await writeFile(path, '', { mode: 0o600, flag: 'wx' });
      uploadsByPeer.set(peer, { path, byteCount: 0 });
      peer.scope.add(() => void discardUpload(peer).catch(() => {}));
    }
    const upload = uploadsByPeer.get(peer);
    const chunk = Buffer.from(data, 'base64');
    try {
      if (upload?.byteCount !== offset)
        throw new ApiError('invalid_params', `offset ${offset} does not continue an upload on this connection`);
      upload.byteCount += chunk.length;
      if (upload.byteCount > MAX_UPLOAD_BYTES)
        throw new ApiError('invalid_params', `the file exceeds the limit of ${MAX_UPLOAD_BYTES >> 20} MiB`);
      await appendFile(upload.path, chunk);
    } catch (error) {
      await discardUpload(peer);
      throw error;
    }
    if (last) uploadsByPeer.delete(peer);
    return { type: 'view_upload', path: upload.path };
  },
  'view.path_exists': async ({ path }) => ({
    type: 'view_path_exists',
    exists: await lstat(path).then(
      () => true,
      () => false,
    ),
  }),
} satisfies FeatureHandlers;
