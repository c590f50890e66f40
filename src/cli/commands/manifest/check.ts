import { formatCount } from '../../../base/text.ts';
import { Catalog } from '../../../detect/catalog.ts';
import { readBuiltInManifests, readManifestDirectory, readManifestFile } from '../../../host/agents/manifest-files.ts';
import { getManifestDirectory } from '../../../host/fs/paths.ts';
import type { Invocation } from '../../invocation.ts';
import { printJson, printLine } from '../../output/print.ts';

export async function run(invocation: Invocation<{ files?: string[] }>): Promise<number> {
  const { files: paths = [] } = invocation.values;
  const explicitFiles = paths.map((path) => readManifestFile(path));
  const files = explicitFiles.length > 0 ? explicitFiles : readManifestDirectory(getManifestDirectory(), false);
  const { manifests: allManifests, problems } = new Catalog([...readBuiltInManifests(), ...files]);
  const manifests = allManifests
    .filter(({ builtIn }) => !builtIn)
    .map(({ path, id, rules }) => ({ path, id, rules: rules.length }));
  if (invocation.json) printJson({ manifests, problems });
  else {
    for (const { path, id, rules } of manifests) printLine(`${path}: ok (${id}, ${formatCount(rules, 'rule')})`);
    for (const problem of problems) console.error(problem);
    if (files.length === 0) printLine(`no manifests in ${getManifestDirectory()}`);
  }
  return problems.length > 0 ? 1 : 0;
}
