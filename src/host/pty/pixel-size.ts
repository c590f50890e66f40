import { runProcess } from '../process/run.ts';

const TIOCGWINSZ = process.platform === 'darwin' ? 0x40087468 : 0x5413;
const SCRIPT = `$size = "\\0" x 8; ioctl(STDIN, ${TIOCGWINSZ}, $size) and print join " ", unpack "S4", $size`;
const TIMEOUT_MS = 5000;

/**
 * Returns the size of a cell of the terminal `fd` in pixels, or zeros if it is unknown. Node and stty report no pixels,
 * so this runs perl, which macOS and most Linux systems include.
 */
export async function readCellSize(fd: number): Promise<[width: number, height: number]> {
  const { stdout } = await runProcess(['perl', '-e', SCRIPT], { input: fd, timeoutMs: TIMEOUT_MS });
  const [rows = 0, cols = 0, width = 0, height = 0] = stdout.split(' ').map(Number);
  return rows && cols ? [width / cols, height / rows] : [0, 0];
}
