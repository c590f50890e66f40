// Builds dist/, or the directory given. Two conventions keep a CLI call near Node's own start-up time:
// - each `import()` in src becomes a bundle of its own, so a command parses only the code it runs;
// - a `*.precomputed.ts` module is run now and its exports are inlined as JSON.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { dirname, join, relative, resolve } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');
const { wrapInFunction, isBuiltFrom, PRECOMPILED, root, computeSourceStamp } = require('./current-build.cjs');

const source = join(root, 'src');
const COMMON_OPTIONS = { bundle: true, platform: 'node', target: 'node26', format: 'cjs', logLevel: 'error' };

const getBundleName = (file) => `${relative(source, file).replace(/\.ts$/, '').replaceAll('/', '-')}.cjs`;

const createSplitPlugin = (entries) => ({
  name: 'split-at-dynamic-imports',
  setup(build) {
    build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      entries.add(resolve(resolveDir, path));
      return { path: `./${getBundleName(resolve(resolveDir, path))}`, external: true };
    });
  },
});

// blessed and node-pty load files of their own at run time, and sixel fails in strict mode. The build may live outside
// the package, hence the full path.
const externalPackagesPlugin = {
  name: 'external-packages',
  setup(build) {
    build.onResolve({ filter: /^(blessed|node-pty|sixel)($|\/)/ }, ({ path }) => ({
      path: require.resolve(path),
      external: true,
    }));
  },
};

const precomputePlugin = {
  name: 'precompute',
  setup(build) {
    build.onLoad({ filter: /\.precomputed\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build.esbuild.build({ ...COMMON_OPTIONS, entryPoints: [path], write: false });
      const module = { exports: {} };
      new Function('module', 'exports', 'require', outputFiles[0].text)(module, module.exports, createRequire(path));
      const lines = Object.entries(module.exports).map(
        ([name, value]) =>
          `export const ${name} = /* @__PURE__ */ JSON.parse(${JSON.stringify(JSON.stringify(value))});`,
      );
      return { contents: lines.join('\n') };
    });
  },
};

// `import text from './x.ts?page'` gives that script or style sheet as text, bundled for browsers.
const browserBundlePlugin = {
  name: 'browser-bundle',
  setup(build) {
    build.onResolve({ filter: /\?page$/ }, ({ path, resolveDir }) => ({
      path: relative(source, resolve(resolveDir, path.replace('?page', ''))),
      namespace: 'page',
    }));
    build.onLoad({ filter: /./, namespace: 'page' }, async ({ path }) => {
      const options = { bundle: true, minify: true, target: ['es2022', 'safari16'], logLevel: 'error', write: false };
      const { outputFiles } = await build.esbuild.build({ ...options, entryPoints: [join(source, path)] });
      return { contents: outputFiles[0].text, loader: 'text' };
    });
  },
};

/** Compiles every function eagerly. `--lazy` must be restored before the cache is created, or V8 rejects it. */
function compileBytecode(path) {
  setFlagsFromString('--no-lazy');
  const script = new Script(wrapInFunction(fs.readFileSync(path, 'utf8')));
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

async function buildBundles(directory) {
  const esbuild = require('esbuild');
  const entries = new Set([join(source, 'main.ts')]);
  for (const entry of entries) {
    await esbuild.build({
      ...COMMON_OPTIONS,
      entryPoints: [entry],
      outfile: join(directory, getBundleName(entry)),
      supported: { 'dynamic-import': false },
      minifyWhitespace: true,
      lineLimit: 200,
      legalComments: 'eof',
      loader: { '.md': 'text' },
      plugins: [createSplitPlugin(entries), externalPackagesPlugin, precomputePlugin, browserBundlePlugin],
    });
  }
  for (const name of PRECOMPILED)
    fs.writeFileSync(join(directory, `${name}.bytecode`), compileBytecode(join(directory, `${name}.cjs`)));
  // Not cpSync: it would copy the modes of a read-only installation, and the build could not be moved into place.
  fs.mkdirSync(join(directory, 'manifests'));
  for (const name of fs.readdirSync(join(root, 'manifests'))) {
    fs.writeFileSync(join(directory, 'manifests', name), fs.readFileSync(join(root, 'manifests', name)));
  }
}

/** Moves one file at a time, the stamp last, because other processes may be building or running the old build. */
function installBuild(directory, staging) {
  fs.mkdirSync(directory, { recursive: true });
  const built = fs.readdirSync(staging, { recursive: true });
  for (const name of built.filter((name) => name !== 'stamp').concat('stamp')) {
    if (fs.statSync(join(staging, name)).isDirectory()) fs.mkdirSync(join(directory, name), { recursive: true });
    else fs.renameSync(join(staging, name), join(directory, name));
  }
  for (const name of fs.readdirSync(directory, { recursive: true })) {
    if (!built.includes(name)) fs.rmSync(join(directory, name), { recursive: true, force: true });
  }
}

async function updateBuild(directory) {
  const stamp = computeSourceStamp();
  fs.mkdirSync(dirname(directory), { recursive: true });
  const staging = fs.mkdtempSync(`${directory}.`);
  try {
    await buildBundles(staging);
    fs.writeFileSync(join(staging, 'stamp'), stamp);
    if (!isBuiltFrom(directory, stamp)) installBuild(directory, staging);
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

updateBuild(process.argv[2] ?? join(root, 'dist')).catch((error) => {
  const hint = error.code === 'MODULE_NOT_FOUND' ? `\nRun \`npm install\` in ${root}.` : '';
  console.error(`covey: the build failed: ${error.message.split('\n')[0]}${hint}`);
  process.exitCode = 1;
});
