/** Bundle names derive from source paths, so moving a file invalidates the constants that name its bundle. */
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENT_BUNDLE_PREFIXES, SERVER_EXPORT } from '../../src/server/lifecycle/build-snapshot.ts';
import { SERVER_BUNDLE } from '../../src/server/lifecycle/holder-supervisor.ts';

const require = createRequire(import.meta.url);
const { ensureCurrentBuild, PRECOMPILED } = require('../../scripts/current-build.cjs');
const buildDirectory = ensureCurrentBuild();
const bundleNames = readdirSync(buildDirectory).filter((name) => name.endsWith('.cjs'));

test.each(PRECOMPILED)('the precompiled name %s is a bundle', (name) => {
  expect(bundleNames).toContain(`${name}.cjs`);
});

test.each(CLIENT_BUNDLE_PREFIXES)('the client prefix %s matches a bundle, and not the server bundle', (prefix) => {
  expect(bundleNames.filter((name) => name.startsWith(prefix))).not.toEqual([]);
  expect(SERVER_BUNDLE.startsWith(prefix)).toBe(false);
});

test('the server bundle exports the function that a build snapshot calls', () => {
  expect(require(join(buildDirectory, SERVER_BUNDLE))[SERVER_EXPORT]).toBeTypeOf('function');
});
