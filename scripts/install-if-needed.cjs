// Lets `npm start` and `npm test` work on a fresh clone, and after a pull that changed the dependencies.
// An old Node must be able to parse this file, to reach the version check.
const { isNodeSupported, unsupportedNodeMessage } = require('./node-version.cjs');

if (!isNodeSupported) {
  console.error(unsupportedNodeMessage);
  process.exit(1);
}

const { execFileSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));

const { dependencies, devDependencies } = readJson('package.json');
const locked = readJson('package-lock.json').packages;
const isInstalled = (name) =>
  existsSync(join(root, 'node_modules', name)) &&
  `node_modules/${name}` in locked &&
  readJson('node_modules', name, 'package.json').version === locked[`node_modules/${name}`].version;

if (!Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  // --no-save, because each version of npm writes package-lock.json in its own way.
  const args = ['install', '--include=dev', '--no-save', '--no-audit', '--no-fund'];
  execFileSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] });
}
