/** Reads an image from this machine's clipboard. */
import { runProcess } from '../../host/process/run.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import { MAX_UPLOAD_BYTES } from '../../protocol/uploads.ts';

const TIMEOUT_MS = 5000;
const PNG_SIGNATURE = '89504e470d0a1a0a';

/** Returns a PNG file, or undefined if the clipboard has no image. Past `MAX_UPLOAD_BYTES`, the result is truncated. */
export async function readClipboardImage(env: NodeJS.ProcessEnv): Promise<Buffer | undefined> {
  const argv = [
    process.platform === 'darwin' && ['osascript', '-e', 'the clipboard as «class PNGf»'],
    env.WAYLAND_DISPLAY && ['wl-paste', '--type', 'image/png'],
    env.DISPLAY && ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out'],
  ]
    .filter((command) => Array.isArray(command))
    .find(([name = '']) => findExecutable(name, env.PATH ?? ''));
  if (!argv) return undefined;
  // osascript prints the data in hexadecimal.
  const truncateAtBytes = 2 * MAX_UPLOAD_BYTES + 1024;
  const { stdout, exitCode } = await runProcess(argv, {
    env,
    encoding: 'latin1',
    timeoutMs: TIMEOUT_MS,
    truncateAtBytes,
  });
  const image =
    argv[0] === 'osascript' ? Buffer.from(stdout.split('data PNGf')[1] ?? '', 'hex') : Buffer.from(stdout, 'latin1');
  // xclip returns text for any target if another xclip owns the clipboard.
  if (image.toString('hex', 0, 8) !== PNG_SIGNATURE) return undefined;
  if (exitCode !== 0 && image.length <= MAX_UPLOAD_BYTES)
    throw new Error(`${argv[0]} returned an incomplete image; nothing was pasted`);
  return image;
}
