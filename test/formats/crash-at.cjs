// Usage: crash-at.cjs before|after PATH_SUFFIX LAUNCHER ARGS...
// Runs covey. A server that takes over from a holder is killed when it renames a file to a path with that suffix.
const fs = require('node:fs');

const [crashTiming, pathSuffix] = process.argv.splice(1, 3).slice(1);
const { renameSync } = fs;

if (process.env.COVEY_HOLDING) {
  fs.renameSync = (from, to) => {
    const isTarget = to.endsWith(pathSuffix);
    if (!isTarget || crashTiming === 'after') renameSync(from, to);
    if (!isTarget) return;
    fs.writeFileSync(`${process.env.HOME}/crashed`, '');
    process.kill(process.pid, 'SIGKILL');
  };
}
require(process.argv[1]);
