/** Finds agents, protocols and scenarios by file name. */
import { readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Agent, Named, Protocol, Scenario } from './types.ts';

const LAB_DIRECTORY = resolve(import.meta.dirname, '..');
export const LAB_EXECUTABLE = join(LAB_DIRECTORY, 'lab');
export const CATEGORIES = ['agents', 'protocols', 'scenarios'] as const;
type Category = (typeof CATEGORIES)[number];

export function listNames(category: Category): string[] {
  return readdirSync(join(LAB_DIRECTORY, category))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => basename(file, '.ts'));
}

async function importDefinition<Definition>(file: string): Promise<Named<Definition>> {
  const module = await import(pathToFileURL(file).href);
  return { name: basename(file, '.ts'), ...module.default };
}

function loadDefinition<Definition>(category: Category, name: string): Promise<Named<Definition>> {
  const names = listNames(category);
  if (!names.includes(name)) throw new Error(`"${name}" is not in ${category}/; expected one of ${names.join(', ')}`);
  return importDefinition(join(LAB_DIRECTORY, category, `${name}.ts`));
}

/** `specifier` is a name, or `NAME@VERSION` for another version than the pinned one. */
export async function loadAgent(specifier: string): Promise<Named<Agent>> {
  const [name = '', version] = specifier.split('@');
  const agent = await loadDefinition<Agent>('agents', name);
  return version ? { ...agent, version } : agent;
}

export const loadProtocol = (name: string) => loadDefinition<Protocol>('protocols', name);

export async function loadScenario(agent: Agent, nameOrFile: string): Promise<Named<Scenario>> {
  if (nameOrFile.endsWith('.ts')) return importDefinition(resolve(nameOrFile));
  const override = agent.scenarios?.[nameOrFile];
  return override ? { name: nameOrFile, ...override } : loadDefinition('scenarios', nameOrFile);
}
