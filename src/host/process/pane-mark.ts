/**
 * Marks a pane's processes with a soft RLIMIT_LOCKS, which Linux inherits but has not enforced since 2.4.25. Unlike a
 * parent, a session or a variable, the mark survives daemonising and `env -i`.
 */
import { crc32 } from 'node:zlib';
import { readProc } from './proc.ts';

export const computePaneMark = (terminalId: string): number => 2 ** 30 + (crc32(terminalId) % 2 ** 30);

export const buildPaneMarkCommands = (terminalId: string | undefined): string[] =>
  terminalId ? [`ulimit -Sx ${computePaneMark(terminalId)} 2>/dev/null`] : [];

export const readPaneMark = (pid: number): number | undefined =>
  Number(/^Max file locks +(\d+)/m.exec(readProc(`${pid}/limits`))?.[1]) || undefined;
