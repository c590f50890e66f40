import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { resolveConfigDirectory } from '../../../host/agents/config-directory.ts';
import { readTextIfPresent, writeFileAtomically } from '../../../host/fs/files.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';
import { print } from '../../output/print.ts';
import { loadCatalog } from '../manifest/load-catalog.ts';
import skill from './skill.md';

function listSkillDirectories(): string[] {
  const agentDirectories = loadCatalog().manifests.flatMap(({ config_directory }) =>
    config_directory?.skills ? [join(resolveConfigDirectory(config_directory), config_directory.skills)] : [],
  );
  return [...new Set([...agentDirectories, join(homedir(), '.agents/skills')])];
}

export async function run(invocation: Invocation<{ dir?: string; force?: boolean }>): Promise<void> {
  const { command, values } = invocation;
  if (command.name === 'skill') return print(skill);
  const paths = (values.dir ? [values.dir] : listSkillDirectories()).map((directory) =>
    resolve(directory, 'covey/SKILL.md'),
  );
  const modifiedPath = paths.find((path) => (readTextIfPresent(path) ?? skill) !== skill);
  if (modifiedPath && !values.force) {
    throw new ApiError(
      'skill_exists',
      `${modifiedPath} has been edited, or is from another covey`,
      '--force replaces it',
    );
  }
  for (const path of paths) writeFileAtomically(path, skill);
  invocation.printTextOrJson(paths.map((path) => `installed ${path}`).join('\n'), { paths });
}
