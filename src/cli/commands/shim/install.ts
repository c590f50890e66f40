import { lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { openSocket } from '../../../client/client.ts';
import { ignoreMissingPath } from '../../../host/fs/files.ts';
import { getConfigDirectory } from '../../../host/fs/paths.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';

type Link = [path: string, target: string];

function planExecutableLink(path: string, launcher: string): Link {
  const stats = ignoreMissingPath(() => lstatSync(path));
  if (!stats || (stats.isSymbolicLink() && basename(readlinkSync(path)) === 'covey')) return [path, launcher];
  throw new ApiError(
    'shim_exists',
    `${path} exists and is not covey's; nothing was written`,
    'choose another directory',
  );
}

async function planHerdrSocketLink({ session, socket }: Invocation['server']): Promise<Link> {
  const directory = join(
    dirname(getConfigDirectory()),
    'herdr',
    session === 'default' || session.startsWith('socket-') ? '' : `sessions/${session}`,
  );
  const path = join(directory, 'herdr.sock');
  const stats = ignoreMissingPath(() => lstatSync(path));
  if (!stats || (stats.isSymbolicLink() && readlinkSync(path) === socket)) return [path, socket];
  const listener = await openSocket(path).catch(() => undefined);
  listener?.destroy();
  if (!listener && (stats.isSocket() || stats.isSymbolicLink())) return [path, socket];
  throw new ApiError(
    'herdr_socket_in_use',
    `${path} ${listener ? 'is in use by a running server' : 'is not a socket'}; nothing was written`,
  );
}

export async function run(invocation: Invocation<{ dir?: string; herdr_socket?: boolean }>): Promise<void> {
  const { values, program, server } = invocation;
  const { dir, herdr_socket } = values;
  if (!dir && !herdr_socket) throw new ApiError('invalid_params', 'specify DIR, --herdr-socket, or both');
  const links = dir ? ['tmux', 'herdr'].map((name) => planExecutableLink(resolve(dir, name), program.launcher)) : [];
  if (herdr_socket) links.push(await planHerdrSocketLink(server));
  for (const [path, target] of links) {
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
    symlinkSync(target, path);
  }
  invocation.printTextOrJson(links.map((link) => link.join(' -> ')).join('\n'), { links: Object.fromEntries(links) });
}
