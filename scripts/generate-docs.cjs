// Rewrites the files that follow from the tables of methods, commands and settings.
const { execFileSync } = require('node:child_process');
const { root } = require('./current-build.cjs');

const GENERATED = {
  markdown: 'docs/reference.md',
  man: 'docs/covey.1',
  typescript: 'src/client/package/index.d.cts',
  settings: 'docs/configuration.md',
};

if (require.main === module) {
  for (const [format, path] of Object.entries(GENERATED)) {
    const args = ['bin/covey', 'api', 'reference', '--format', format, '--output', path];
    execFileSync(process.execPath, args, { cwd: root, stdio: 'inherit' });
  }
}

module.exports = { GENERATED };
