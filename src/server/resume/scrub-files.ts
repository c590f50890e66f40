/** Applies the allowlists to the layout files on disk. */

import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { readTextIfPresent, writeFileAtomically } from '../../host/fs/files.ts';
import { VERSION } from '../../protocol/version.ts';
import { rewriteLayoutFiles } from '../persistence/layout-file.ts';
import type { SessionStorage } from '../persistence/storage.ts';
import type { Settings } from '../session/settings.ts';
import { listAllowedVariables } from '../session/workspace-env.ts';
import { scrubRecords } from './scrub.ts';

const computeRulesHash = (settings: Settings): string =>
  hash('sha256', JSON.stringify([VERSION, listAllowedVariables(settings), settings.config.recovery.keep_arguments]));

/** A takeover skips the files if the previous server wrote them under the same rules and none was found damaged. */
export function scrubLayoutFiles(settings: Settings, { files, problems }: SessionStorage, isTakeover: boolean): void {
  const rulesHash = computeRulesHash(settings);
  const failureMessage = 'possible secrets could not be removed from the saved layouts';
  settings.reloaded.on(() => {
    if (computeRulesHash(settings) !== rulesHash)
      problems.tryRun(failureMessage, () => rmSync(files.scrubRulesHash, { force: true }));
  });
  problems.tryRun(failureMessage, () => {
    if (isTakeover && problems.messages.length === 0 && readTextIfPresent(files.scrubRulesHash) === rulesHash) return;
    rewriteLayoutFiles(files, (records) => scrubRecords(settings, records, { dropFastChecksums: true }));
    writeFileAtomically(files.scrubRulesHash, rulesHash, { flush: false });
  });
}
