import { formatDurationInLargestUnit } from '../../../base/duration.ts';
import { formatBytes } from '../../../base/numbers.ts';
import type { Result } from '../../../protocol/methods.ts';
import type { Invocation } from '../../invocation.ts';
import { printLine } from '../../output/print.ts';
import { formatTable } from '../../output/tables.ts';

export type Usage = Result<'session.usage'>;
type ResourceUsage = Pick<Usage['panes'][number], 'memory_bytes' | 'cpu_percent' | 'ports' | 'age_ms'>;
type Row = ResourceUsage & { pane_id?: string; name: string; status?: string; quiet_ms?: number };

const USAGE_COLUMNS = {
  memory: ({ memory_bytes }: ResourceUsage) => formatBytes(memory_bytes),
  cpu: ({ cpu_percent }: ResourceUsage) => `${cpu_percent}%`,
  ports: ({ ports }: ResourceUsage) => ports.join(','),
  age: ({ age_ms }: ResourceUsage) => formatDurationInLargestUnit(age_ms),
};

export function formatUsageTables(
  { panes, leftovers }: Pick<Usage, 'panes' | 'leftovers'>,
  withProcesses = false,
): string {
  const rows = panes.flatMap((pane): Row[] => [
    { ...pane, status: pane.condition.replace('unknown', '') },
    ...(withProcesses
      ? pane.processes.map((processUsage) => ({ ...processUsage, name: `└ ${processUsage.pid} ${processUsage.name}` }))
      : []),
  ]);
  const { columns } = process.stdout;
  const paneTable = formatTable<Row>(
    rows,
    {
      pane: (row) => row.pane_id,
      name: (row) => row.name,
      status: (row) => row.status,
      ...USAGE_COLUMNS,
      quiet: (row) => (row.quiet_ms === undefined ? undefined : formatDurationInLargestUnit(row.quiet_ms)),
    },
    columns || undefined,
  );
  const leftoverTable = formatTable<Usage['leftovers'][number]>(
    leftovers,
    {
      leftover: (row) => row.pid,
      name: (row) => row.name,
      from: (row) => row.origin_pane_id + (row.shared ? ' (shared)' : ''),
      ...USAGE_COLUMNS,
      directory: (row) => row.cwd,
    },
    columns || undefined,
  );
  return [...(panes.length > 0 ? [paneTable] : []), ...(leftovers.length > 0 ? [leftoverTable] : [])].join('\n\n');
}

export async function run(invocation: Invocation<{ processes?: boolean }>): Promise<void> {
  const usage = await invocation.call('session.usage', {});
  if (!invocation.isHumanReadable) return invocation.printResult(usage);
  const { available_bytes, total_bytes } = usage.memory;
  printLine(`${formatBytes(available_bytes)} of ${formatBytes(total_bytes)} available\n`);
  printLine(formatUsageTables(usage, invocation.values.processes) || 'no panes');
}
