/** npm 11, npm 12, pnpm and bun, each for a user who has no compiler and whose install scripts are blocked. */
import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createScratchDirectory } from '../support/scratch.ts';

export const execFileAsync = promisify(execFile);

const TOOLCHAIN_PATTERN = /^(.*-)?(cc|c\+\+|gcc|g\+\+|clang(\+\+)?|g?make|python[\d.]*)(-[\d.]+)?$/;
const NODE_PROGRAM_PATTERN = /^(node|nodejs|npm|npx|pnpm|bun)$/;

export const PACKAGE_MANAGERS = {
  'npm 11': { spec: 'npm@11', installCommand: ['npm', 'install', '-g', '--ignore-scripts'] },
  'npm 12': { spec: 'npm@12', installCommand: ['npm', 'install', '-g'] },
  pnpm: { spec: 'pnpm@latest', installCommand: ['pnpm', 'add', '-g'] },
  bun: { spec: 'bun@latest', installCommand: ['bun', 'add', '-g', '--ignore-scripts'] },
};

/**
 * Only proxy, certificate and registry settings are inherited; others that `npm run` exports would redirect a global
 * install.
 */
const networkEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /proxy|cert|^npm_config_(registry|cache|userconfig)$/i.test(name)),
);

/** Downloads the package managers into `directory`, and links every system program there except the toolchain. */
export async function preparePackageManagers(directory) {
  chmodSync(directory, 0o755);
  for (const { spec } of Object.values(PACKAGE_MANAGERS)) {
    const cwd = join(directory, spec);
    mkdirSync(cwd);
    // pnpm and bun install their binaries with an install script.
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ allowScripts: { pnpm: true, bun: true } }));
    await execFileAsync('npm', ['install', '--prefix', cwd, spec], { cwd });
  }
  const systemDirectory = join(directory, 'system');
  mkdirSync(systemDirectory);
  const programs = ['/bin', '/usr/bin'].flatMap((bin) => readdirSync(bin).map((name) => [name, join(bin, name)]));
  for (const [name, path] of new Map(programs)) {
    if (!TOOLCHAIN_PATTERN.test(name) && !NODE_PROGRAM_PATTERN.test(name))
      symlinkSync(path, join(systemDirectory, name));
  }
  symlinkSync(process.execPath, join(systemDirectory, 'node'));
}

/**
 * Creates an empty global prefix for the package manager `name`. `directory` is the one passed to
 * `preparePackageManagers`.
 */
export function createGlobalPrefix(directory, name) {
  const { spec, installCommand } = PACKAGE_MANAGERS[name];
  const prefix = createScratchDirectory();
  chmodSync(prefix, 0o755);
  const PATH = [join(prefix, 'bin'), join(directory, spec, 'node_modules/.bin'), join(directory, 'system')].join(':');
  const env = {
    npm_config_cache: join(homedir(), '.npm'),
    ...networkEnv,
    HOME: join(prefix, 'home'),
    PATH,
    npm_config_prefix: prefix,
    PNPM_HOME: prefix,
    BUN_INSTALL: prefix,
  };
  mkdirSync(env.HOME);
  const runShell = (command, cwd = env.HOME) => execFileAsync('sh', ['-c', command], { env, cwd });
  const installPackage = (source) =>
    execFileAsync(installCommand[0], [...installCommand.slice(1), source], { env, cwd: env.HOME });
  return { prefix, env, installPackage, runShell };
}
