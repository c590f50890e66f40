import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandDeclarations } from '../../src/cli/catalog.ts';
import { methodCommands } from '../../src/cli/commands/method-commands.precomputed.ts';
import { repositoryRoot } from './support.ts';

const commandsDirectory = join(repositoryRoot, 'src/cli/commands');
const groupNames = readdirSync(commandsDirectory, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

test('the catalog consists of the commands.ts of every group directory', async () => {
  const modules = await Promise.all(groupNames.map((name) => import(join(commandsDirectory, name, 'commands.ts'))));
  expect(new Set(commandDeclarations)).toEqual(new Set(modules.flatMap((module) => Object.values(module).flat())));
});

test('each override names a distinct command of the method table', () => {
  const overriddenNames = commandDeclarations.flatMap(({ overrides }) => overrides ?? []);
  const methodCommandNames = methodCommands.map(({ name }) => name).filter((name) => overriddenNames.includes(name));
  expect(overriddenNames.toSorted()).toEqual(methodCommandNames.toSorted());
});
