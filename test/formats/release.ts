/** Builds release 0.1.0 from the repository's history, against the dependencies that are installed now. */
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { repositoryRoot } from '../cli/support.ts';

const RELEASE_COMMIT = '3ce2995';
const PACKAGE_PATHS = ['bin', 'manifests', 'package.json', 'scripts', 'src', 'tsconfig.json'];

/** node-pty's `resize` now also takes a size in pixels. This applies only in the process that loads the old server. */
const RESIZE_ADAPTER = `{
  const { dlopen } = process;
  process.dlopen = (module, ...args) => {
    dlopen(module, ...args);
    const { resize } = module.exports;
    if (resize) module.exports.resize = (fd, cols, rows) => resize(fd, cols, rows, 0, 0);
  };
}
`;
/** A stub that lets the build resolve its MCP SDK imports, which only `covey mcp` loads. */
const MISSING_SDK = "throw new Error('this test build has no MCP SDK');\nmodule.exports = {};\n";

export const isReleaseInHistory =
  spawnSync('git', ['cat-file', '-e', RELEASE_COMMIT], { cwd: repositoryRoot }).status === 0;

function buildReleaseBundle(directory) {
  const archive = execFileSync('git', ['archive', RELEASE_COMMIT, ...PACKAGE_PATHS], {
    cwd: repositoryRoot,
    maxBuffer: 2 ** 26,
  });
  execFileSync('tar', ['-x', '-C', directory], { input: archive });
  const sdkDirectory = join(directory, 'node_modules/@modelcontextprotocol/sdk/server');
  mkdirSync(sdkDirectory, { recursive: true });
  for (const name of ['mcp.js', 'stdio.js']) writeFileSync(join(sdkDirectory, name), MISSING_SDK);
  execFileSync(process.execPath, [join(directory, 'scripts/bundle.cjs')]);
  const serverPath = join(directory, 'dist/server-boot.cjs');
  const server = readFileSync(serverPath, 'utf8');
  writeFileSync(serverPath, `${server.startsWith('"use strict"') ? '"use strict";' : ''}${RESIZE_ADAPTER}${server}`);
}

/** Returns the release's `covey` executable. `COVEY_RELEASE_DIRECTORY` names an installed copy to use instead. */
export function buildRelease() {
  if (process.env.COVEY_RELEASE_DIRECTORY) return join(process.env.COVEY_RELEASE_DIRECTORY, 'bin/covey');
  const inputs = [
    repositoryRoot,
    readFileSync(import.meta.filename),
    readFileSync(join(repositoryRoot, 'package-lock.json')),
  ];
  const hash = createHash('sha256').update(inputs.join()).digest('hex').slice(0, 12);
  const directory = join(repositoryRoot, 'node_modules/.cache', `covey-${RELEASE_COMMIT}-${hash}`);
  if (!existsSync(directory)) {
    mkdirSync(dirname(directory), { recursive: true });
    const stagingDirectory = mkdtempSync(`${directory}.`);
    buildReleaseBundle(stagingDirectory);
    renameSync(stagingDirectory, directory);
  }
  return join(directory, 'bin/covey');
}
