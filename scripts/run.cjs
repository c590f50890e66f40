// Compiles the script in the directory that the first argument names, and runs it with the rest.
const { createRequire } = require('node:module');
const { buildSync } = require('esbuild');

const directory = `${__dirname}/${process.argv.splice(2, 1)}`;
const { outputFiles } = buildSync({
  entryPoints: [`${directory}/main.ts`],
  bundle: true,
  platform: 'node',
  external: ['node-pty'],
  write: false,
});
new Function('require', '__dirname', outputFiles[0].text)(createRequire(__filename), directory);
