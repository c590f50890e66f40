import { writeFileSync } from 'node:fs';
import type { Invocation } from '../../invocation.ts';
import { print } from '../../output/print.ts';
import { renderDeclarations } from '../../reference/declarations.ts';
import { renderManPage } from '../../reference/man.ts';
import { renderMarkdownReference } from '../../reference/markdown.ts';
import { buildWireSchema } from '../../reference/schema.ts';
import { renderSettingsReference } from '../../reference/settings.ts';

const RENDERERS = {
  markdown: renderMarkdownReference,
  man: renderManPage,
  typescript: renderDeclarations,
  settings: renderSettingsReference,
};

export async function run(invocation: Invocation<{ format?: keyof typeof RENDERERS; output?: string }>): Promise<void> {
  const { format = 'markdown', output } = invocation.values;
  const isSchema = invocation.command.name === 'api schema';
  const text = isSchema ? `${JSON.stringify(buildWireSchema(), null, 2)}\n` : RENDERERS[format](invocation.commands);
  if (output) writeFileSync(output, text);
  else print(text);
}
