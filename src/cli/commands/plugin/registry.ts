import { resolve } from 'node:path';
import type { registryHandlers } from '../../../host/plugins/registry.ts';
import { isApiError } from '../../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../../protocol/methods.ts';
import type { Invocation } from '../../invocation.ts';
import { printLine } from '../../output/print.ts';
import { formatTable } from '../../output/tables.ts';

export type RegistryMethod = keyof typeof registryHandlers;

/**
 * Calls the server if one is running, so that the change applies immediately; otherwise edits the registry directly.
 */
export async function callRegistry<Name extends RegistryMethod>(
  invocation: Invocation<unknown>,
  method: Name,
  params: ParsedParams<Name>,
): Promise<Result<Name>> {
  try {
    return await invocation.call(method, params as never);
  } catch (error) {
    if (!isApiError(await invocation.connector.annotateError(error), 'server_not_running')) throw error;
    return (await import('../../../host/plugins/registry.ts')).registryHandlers[method](
      params as never,
    ) as Result<Name>;
  }
}

export async function run(
  invocation: Invocation<{ plugin_id: string; path: string; disabled?: boolean }>,
): Promise<void> {
  const { plugin_id, path, disabled } = invocation.values;
  const method = invocation.command.method as `plugin.${'link' | 'unlink' | 'enable' | 'disable' | 'list'}`;
  const params = method === 'plugin.link' ? { path: resolve(path), enabled: !disabled } : { plugin_id };
  const result = await callRegistry(invocation, method, params);
  const shouldPrintTable =
    invocation.isHumanReadable || (invocation.program.asHerdr && !invocation.json && method === 'plugin.list');
  if (!shouldPrintTable || result.type === 'plugin_unlinked') return invocation.printResult(result);
  const plugins = 'plugins' in result ? result.plugins : [result.plugin];
  if (plugins.length === 0) return printLine('no plugins');
  printLine(
    formatTable(plugins, {
      plugin: (plugin) => plugin.plugin_id,
      version: (plugin) => plugin.version,
      state: (plugin) => (plugin.enabled ? 'enabled' : 'disabled'),
      directory: (plugin) => plugin.plugin_root,
      warnings: (plugin) => plugin.warnings.join('; '),
    }),
  );
}
