import { describeSettings } from '../../config/default-file.ts';
import { formatCode, renderTable } from './markdown.ts';

const INTRODUCTION = `# Configuration

<!-- Written by \`npm run docs\` from src/config/options.ts. -->

Settings are in \`~/.config/covey/config.toml\`, or under \`$XDG_CONFIG_HOME\`. None is required. Saving the file applies
it. An error is reported with its line number, and the last valid settings remain active.

\`\`\`sh
covey config default    # every setting, commented out
covey config check      # the file, or another that you name
\`\`\`

An agent's rules are in [a manifest](manifests.md), in \`manifests/\` beside this file.`;

export function renderSettingsReference(): string {
  const sections = describeSettings().flatMap(({ heading, repeatDescription, settings }) => [
    `## ${formatCode(heading)}`,
    ...(repeatDescription ? [repeatDescription] : []),
    ...renderTable(
      ['Setting', repeatDescription ? 'Example' : 'Default', 'Meaning'],
      settings.map(({ name, value, isDefault, help }) => {
        const isExample = !isDefault && !repeatDescription;
        return [
          formatCode(name),
          isExample ? 'unset' : formatCode(value),
          isExample ? `${help} Example: ${formatCode(value)}.` : help,
        ];
      }),
    ),
  ]);
  return `${[INTRODUCTION, ...sections].join('\n\n')}\n`;
}
