// Runs before every command, so it loads nothing but `fs` unless a build is needed.
const fs = require('node:fs');

const root = __dirname.slice(0, __dirname.lastIndexOf('/'));
const BUILD_INPUTS = ['src', 'manifests', 'scripts/bundle.cjs', 'package.json'];

function getNewestChangeMs(path) {
  const stats = fs.statSync(path);
  if (!stats.isDirectory()) return stats.ctimeMs;
  return Math.max(stats.ctimeMs, ...fs.readdirSync(path).map((name) => getNewestChangeMs(`${path}/${name}`)));
}

/**
 * Changes whenever the sources do. An installed package is only ever replaced whole, so one file stands for all: a new
 * hard link from a store changes its ctime too. The build holds the paths of dependencies, and bun moves one into the
 * package's own node_modules when another global package needs a different version.
 */
function computeSourceStamp() {
  if (fs.existsSync(`${root}/test`))
    return String(Math.max(...BUILD_INPUTS.map((input) => getNewestChangeMs(`${root}/${input}`))));
  const getCtimeMs = (name) => fs.statSync(`${root}/${name}`, { throwIfNoEntry: false })?.ctimeMs;
  return `${getCtimeMs('package.json')} ${getCtimeMs('node_modules')}`;
}

function isBuiltFrom(directory, stamp) {
  return fs.existsSync(`${directory}/stamp`) && fs.readFileSync(`${directory}/stamp`, 'utf8') === stamp;
}

function isWritable(directory) {
  try {
    fs.accessSync(directory, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function getCacheDirectory() {
  const cache = process.env.XDG_CACHE_HOME || `${require('node:os').homedir()}/.cache`;
  return `${cache}/covey/builds${root}/dist`;
}

function ensureCurrentBuild() {
  const stamp = computeSourceStamp();
  if (isBuiltFrom(`${root}/dist`, stamp)) return `${root}/dist`;
  const directory = isWritable(root) ? `${root}/dist` : getCacheDirectory();
  if (isBuiltFrom(directory, stamp)) return directory;
  const { status } = require('node:child_process').spawnSync(process.execPath, [`${__dirname}/bundle.cjs`, directory], {
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) process.exit(1);
  return directory;
}

const wrapInFunction = (source) => `(function (module, require, __dirname) {${source}\n})`;

/** The bundles whose startup time a user notices. The build writes a bytecode file for each. */
const PRECOMPILED = [
  'main',
  'cli-commands-attach-run',
  'tui-attach',
  'cli-commands-tmux-run',
  'tmux-run',
  'config-options',
];

/** A Node version other than the build's ignores the bytecode and compiles the source. */
function loadBundle(directory, name) {
  const filename = `${directory}/${name}.cjs`;
  if (!PRECOMPILED.includes(name)) return require(filename);
  const cachedData = fs.readFileSync(`${directory}/${name}.bytecode`);
  const script = new (process.getBuiltinModule('node:vm').Script)(wrapInFunction(fs.readFileSync(filename, 'utf8')), {
    filename,
    cachedData,
  });
  const bundle = { exports: {} };
  const load = (path) =>
    path.startsWith('./')
      ? loadBundle(directory, path.slice(2, -4))
      : (process.getBuiltinModule(path) ?? require(path));
  script.runInThisContext()(bundle, load, directory);
  return bundle.exports;
}

const loadMain = () => loadBundle(ensureCurrentBuild(), 'main');

module.exports = { wrapInFunction, ensureCurrentBuild, loadMain, isBuiltFrom, PRECOMPILED, computeSourceStamp, root };
