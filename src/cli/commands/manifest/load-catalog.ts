import { Catalog } from '../../../detect/catalog.ts';
import { readManifestFiles } from '../../../host/agents/manifest-files.ts';

/** Loads the built-in and the user's manifests. An invalid file is reported on standard error and skipped. */
export function loadCatalog(): Catalog {
  const catalog = new Catalog(readManifestFiles());
  for (const problem of catalog.problems) console.error(`covey: ${problem}`);
  return catalog;
}
