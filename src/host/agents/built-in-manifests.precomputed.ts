/** Evaluated at build time, so that commands which run often do not parse the built-in manifests. */
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Catalog, type Manifest } from '../../detect/catalog.ts';

const directory = join(dirname(require.resolve('covey/package.json')), 'manifests');
const files = readdirSync(directory).map((name) => {
  const path = join(directory, name);
  return { path, builtIn: true, text: readFileSync(path, 'utf8') };
});

const { manifests } = new Catalog(files);

export const BUILT_IN_INTEGRATIONS: Pick<Manifest, 'id' | 'integration'>[] = manifests.map(({ id, integration }) => ({
  id,
  integration,
}));
export const BUILT_IN_CHILD_VARIABLES: Pick<Manifest, 'child_variables'>[] = manifests.map(({ child_variables }) => ({
  child_variables,
}));

export const BUILT_IN_STATUS_LINES: Pick<Manifest, 'id' | 'status_line' | 'config_directory'>[] = manifests
  .filter(({ status_line }) => status_line)
  .map(({ id, status_line, config_directory }) => ({ id, status_line, config_directory }));
