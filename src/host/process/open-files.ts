/** Reads the working directories and the sockets of processes. */
import { processReader } from './platform.ts';
import { type ProcessRow, readProcesses } from './table.ts';

export const { findConnectedPids, readListeners } = processReader;

export async function listProcessesInDirectory(directory: string): Promise<ProcessRow[]> {
  const table = await readProcesses();
  const workingDirectories = new Map(await processReader.readWorkingDirectories(table.map(({ pid }) => pid)));
  return table.filter(({ pid }) => `${workingDirectories.get(pid)}/`.startsWith(`${directory}/`));
}
