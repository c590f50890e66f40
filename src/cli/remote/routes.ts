import type { Route } from '../../client/remote/route.ts';
import { readTextIfPresent } from '../../host/fs/files.ts';
import { getConfigPath } from '../../host/fs/paths.ts';
import { createUsageError } from '../command.ts';

export async function readConfiguredHosts(): Promise<Route[]> {
  const text = readTextIfPresent(getConfigPath());
  if (!text?.includes('hosts')) return [];
  return (await import('../../config/options.ts')).parseConfig(getConfigPath(), text).hosts;
}

/** `remote` is the name of a host in the settings, or otherwise an ssh destination. */
export async function resolveRoute(remote: string | undefined, via: string | undefined): Promise<Route> {
  if (remote !== undefined && via !== undefined) throw createUsageError('specify only one of --remote and --via');
  if (remote !== undefined)
    return (await readConfiguredHosts()).find(({ name }) => name === remote) ?? { name: remote };
  if (!via?.trim()) throw createUsageError('--via needs a command');
  return { name: via.trim(), via };
}
