/** node-pty's native binding. Its own `spawn` leaks descriptors and loses trailing output, so only this is used. */

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getErrorMessage, quoteShellArg } from '../../base/text.ts';
import type { CellSize } from '../../protocol/images.ts';
import { buildDirectory } from '../fs/paths.ts';

interface NativePty {
  open(cols: number, rows: number): { master: number; slave: number; pty: string };
  resize(fd: number, cols: number, rows: number, widthPixels: number, heightPixels: number): void;
}

/** The file name of the binding in a build that has been copied out of the package. */
export const NATIVE_BINDING_FILE_NAME = 'pty.node';

const PLATFORM = `${process.platform}-${process.arch}`;

let cachedBinding: NativePty | undefined;

const getPackageDirectory = (): string => dirname(require.resolve('node-pty/package.json'));

/** Bypasses node-pty's loader, which reports a binary that fails to load as a missing file. */
export function findNativePtyPath(): string {
  const copyPath = join(buildDirectory, NATIVE_BINDING_FILE_NAME);
  if (existsSync(copyPath)) return copyPath;
  const candidates = ['build/Release', `prebuilds/${PLATFORM}`];
  const path = candidates.map((directory) => join(getPackageDirectory(), directory, 'pty.node')).find(existsSync);
  if (!path) throw new Error(`there is no prebuilt binary for ${PLATFORM}`);
  return path;
}

/**
 * Calls node-gyp directly. Package managers block node-pty's install script, each in its own way, and that script
 * compiles nothing if a prebuilt binary exists, even one for another C library.
 */
function getCompileCommand(): string {
  const nodePrefix = dirname(dirname(process.execPath));
  // Without --nodedir, node-gyp downloads Node's headers.
  const headerOption = existsSync(join(nodePrefix, 'include/node/node_api.h')) ? ['--nodedir', nodePrefix] : [];
  const argv = ['npx', '--yes', 'node-gyp', 'rebuild', '--directory', getPackageDirectory(), ...headerOption];
  return argv.map(quoteShellArg).join(' ');
}

/** On failure, throws an error with two lines: the cause and the fix. */
export function loadNativePty(): NativePty {
  try {
    cachedBinding ??= require(findNativePtyPath()) as NativePty;
    return cachedBinding;
  } catch (error) {
    throw new Error(
      `node-pty's native module did not load: ${getErrorMessage(error).split('\n')[0]}\n` +
        `install npm, python3, make and a C++ compiler, then run \`${getCompileCommand()}\` as the user who installed covey`,
    );
  }
}

/** Without `cell`, the size in pixels is 0, which means unknown. */
export function setWindowSize(fd: number, cols: number, rows: number, cell: CellSize | undefined): void {
  const toUint16 = (pixelCount: number): number => Math.min(pixelCount, 0xffff);
  loadNativePty().resize(fd, cols, rows, toUint16(cols * (cell?.width ?? 0)), toUint16(rows * (cell?.height ?? 0)));
}
