import * as z from 'zod';
import { ConfigSchema } from './options.ts';

interface JsonSchemaNode {
  description?: string;
  default?: unknown;
  example?: unknown;
  enum?: string[];
  items?: JsonSchemaNode;
  properties?: Record<string, JsonSchemaNode>;
}

const toToml = (value: unknown): string =>
  Array.isArray(value) ? `[${value.map(toToml).join(', ')}]` : JSON.stringify(value);

export interface SettingsSection {
  heading: string;
  /** The description of a block that may be repeated. */
  repeatDescription?: string;
  settings: { name: string; help: string; value: string; isDefault: boolean }[];
}

function describeSetting(
  name: string,
  option: JsonSchemaNode,
  example = option.example,
): SettingsSection['settings'][number] {
  const choices = option.enum && option.enum.length <= 5 ? ` One of: ${option.enum.join(', ')}.` : '';
  const isDefault = option.default !== undefined;
  return { name, help: `${option.description}${choices}`, value: toToml(option.default ?? example), isDefault };
}

function listSections(path: string[], node: JsonSchemaNode): SettingsSection[] {
  const { properties = {}, items, description, example } = node;
  if (items?.properties) {
    const settings = Object.entries(items.properties).map(([name, field]) =>
      describeSetting(name, { ...field, default: undefined }, (example as Record<string, unknown>)[name]),
    );
    return [
      { heading: `[[${path.join('.')}]]`, repeatDescription: `${description} Repeat the block for each.`, settings },
    ];
  }
  const isSection = ([, child]: [string, JsonSchemaNode]): boolean =>
    Boolean(child.properties ?? child.items?.properties);
  const members = Object.entries(properties);
  const settings = members
    .filter((member) => !isSection(member))
    .map(([name, option]) => describeSetting(name, option));
  const nestedSections = members.filter(isSection).flatMap(([name, child]) => listSections([...path, name], child));
  return path.length > 0 ? [{ heading: `[${path.join('.')}]`, settings }, ...nestedSections] : nestedSections;
}

export const describeSettings = (): SettingsSection[] =>
  listSections([], z.toJSONSchema(ConfigSchema, { io: 'input' }) as JsonSchemaNode);

/** Returns a config file with every setting commented out and set to its default, or to an example if it has none. */
export function formatDefaultConfig(): string {
  const header = '## Settings for covey. Remove the "# " before a line to change it. Saving the file applies it.';
  const lines = describeSettings().flatMap(({ heading, repeatDescription, settings }) => [
    '',
    ...(repeatDescription ? [`## ${repeatDescription}`, `# ${heading}`] : [heading]),
    ...settings.flatMap(({ name, help, value }) => [`## ${help}`, `# ${name} = ${value}`]),
  ]);
  return `${[header, ...lines].join('\n')}\n`;
}
