import { cpSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readLayoutIfValid, rewriteLayoutFiles } from '../../../src/server/persistence/layout-file.ts';
import { createScratchDirectory } from '../../support/scratch.ts';

const FIXTURE = join(import.meta.dirname, '../../fixtures/formats/0.1.0/session/layout.json');

test('rewriteLayoutFiles rewrites every copy, preserves its modification time and skips a corrupt file', () => {
  const directory = createScratchDirectory();
  const files = { directory, unreadable: join(directory, 'unreadable'), generations: join(directory, 'layouts') };
  const names = ['layout.json', 'layout.before-exits.json', 'unreadable/1-layout.json', 'layouts/1-0.json'];
  const paths = names.map((name) => join(directory, name));
  for (const path of paths) cpSync(FIXTURE, path, { preserveTimestamps: true });
  const corruptPath = join(directory, 'layout.json.damaged-1');
  writeFileSync(corruptPath, '{');
  rewriteLayoutFiles(files, () => ({ 'reboot/session': {} }));
  for (const path of paths) {
    expect(readLayoutIfValid(path).records).toEqual({ 'reboot/session': {} });
    expect(statSync(path).mtimeMs).toBeCloseTo(statSync(FIXTURE).mtimeMs, -1);
  }
});
