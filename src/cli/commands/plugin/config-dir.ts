import { ensurePluginConfigDirectory } from '../../../host/plugins/registry.ts';
import type { Invocation } from '../../invocation.ts';
import { printLine } from '../../output/print.ts';

export async function run({ values }: Invocation<{ plugin_id: string }>): Promise<void> {
  printLine(ensurePluginConfigDirectory(values.plugin_id));
}
