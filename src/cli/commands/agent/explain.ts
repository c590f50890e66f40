import type { Explanation } from '../../../detect/explain.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { printJson, printLine } from '../../output/print.ts';
import { formatExplanation } from './explanation.ts';

type ExplainOptions = { target?: string; file?: string; agent?: string; format?: 'text' | 'json'; verbose?: boolean };

async function getExplanation(invocation: Invocation<ExplainOptions>): Promise<Explanation> {
  const { target, file, agent } = invocation.values;
  if (target && !file && !agent) return (await invocation.call('agent.explain', { target })).explain as Explanation;
  if (target || !file || !agent) throw createUsageError('specify TARGET, or --file and --agent');
  return (await import('./explain-file.ts')).explainFile(file, agent);
}

export async function run(invocation: Invocation<ExplainOptions>): Promise<void> {
  const { format, verbose = false } = invocation.values;
  const explanation = await getExplanation(invocation);
  if (invocation.json || format === 'json') printJson(explanation);
  else printLine(formatExplanation(explanation, verbose));
}
