import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { getErrorMessage, quoteShellArg } from '../../../base/text.ts';
import { ensurePrivateDirectory, getStateDirectory } from '../../../host/fs/paths.ts';
import { ensureHerdrConfig } from '../../../host/plugins/herdr-config.ts';
import { isPlatformSupported, readPlugin } from '../../../host/plugins/manifest.ts';
import { createPluginNotFoundError } from '../../../host/plugins/registry.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { PluginInfo } from '../../../protocol/methods/plugin.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { confirm } from '../../output/confirm.ts';
import { isTerminal, printLine } from '../../output/print.ts';
import { callRegistry } from './registry.ts';

interface InstallOptions {
  source: string;
  ref?: string;
  yes?: boolean;
  plugin_id: string;
}

const getCheckoutsDirectory = (): string => join(getStateDirectory(), 'plugin-checkouts');

// Control and format characters could conceal part of a command from the user who confirms it.
const escapeControlCharacters = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** Runs asynchronously, because a remote client treats missed heartbeats as a lost connection. */
async function runChildProcess(
  [program = '', ...args]: string[],
  cwd: string,
  output: 'pipe' | 'inherit',
): Promise<string> {
  const throwInstallError = (cause: unknown): never => {
    throw new ApiError(
      'plugin_install_failed',
      `${escapeControlCharacters([program, ...args].join(' '))} failed: ${getErrorMessage(cause)}`,
    );
  };
  const child = spawn(program, args, { cwd, stdio: ['inherit', output, output] });
  const [[exitCode], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    child.stdout && text(child.stdout),
    child.stderr && text(child.stderr),
  ]).catch(throwInstallError);
  return exitCode === 0 ? (stdout?.trim() ?? '') : throwInstallError(stderr?.trim() ?? `exit code ${exitCode}`);
}

function printPluginCommands(plugin: Omit<PluginInfo, 'enabled' | 'source'>, origin: string): void {
  const entries = [
    ...plugin.build.map((entry) => ({ ...entry, trigger: 'now, to build it' })),
    ...plugin.startup.map((entry) => ({ ...entry, trigger: 'when a server starts' })),
    ...plugin.events.map((entry) => ({ ...entry, trigger: `on ${entry.on}` })),
    ...plugin.actions.map((entry) => ({ ...entry, trigger: `as action ${entry.id}` })),
    ...plugin.panes.map((entry) => ({ ...entry, trigger: `in pane ${entry.id}` })),
  ];
  printLine(
    escapeControlCharacters(
      `${plugin.name} ${plugin.version} (${plugin.plugin_id}) from ${origin} will run, with your full access:`,
    ),
  );
  for (const { trigger, command } of entries.filter(isPlatformSupported))
    printLine(escapeControlCharacters(`  ${trigger}: ${command.map(quoteShellArg).join(' ')}`));
}

async function confirmInstall(): Promise<void> {
  if (!isTerminal(0))
    throw new ApiError('confirmation_required', 'nothing was installed: confirmation requires a terminal', 'add --yes');
  if (!(await confirm('Install it?'))) throw new ApiError('cancelled', 'nothing was installed');
}

async function findRegisteredPlugin(
  invocation: Invocation<InstallOptions>,
  plugin_id: string,
): Promise<PluginInfo | undefined> {
  return (await callRegistry(invocation, 'plugin.list', { plugin_id })).plugins[0];
}

/** Removes only a directory that `installPlugin` created. */
function removeCheckout(plugin: PluginInfo | undefined): void {
  const path = plugin?.source.managed_path;
  if (path && dirname(join(path)) === getCheckoutsDirectory()) rmSync(path, { recursive: true, force: true });
}

async function installPlugin(invocation: Invocation<InstallOptions>): Promise<void> {
  const { source, ref, yes } = invocation.values;
  const [owner = '', repo = '', ...pathSegments] = source.replace(/\/+$/, '').split('/');
  if (![owner, repo, ...pathSegments].every((part) => /^(?!\.+$)[\w.@+-]+$/.test(part)))
    throw createUsageError(`"${source}" is not OWNER/REPO or OWNER/REPO/DIRECTORY`);
  const checkout = mkdtempSync(join(ensurePrivateDirectory(getCheckoutsDirectory()), `${repo}-`));
  const runGit = (...args: string[]): Promise<string> => runChildProcess(['git', ...args], checkout, 'pipe');
  let previousPlugin: PluginInfo | undefined;
  try {
    await runGit('init', '--quiet');
    await runGit('fetch', '--quiet', '--depth=1', '--', `https://github.com/${owner}/${repo}.git`, ref ?? 'HEAD');
    await runGit('checkout', '--quiet', '--detach', 'FETCH_HEAD');
    const resolved_commit = await runGit('rev-parse', 'HEAD');
    const plugin = readPlugin(join(checkout, ...pathSegments));
    if (!isPlatformSupported(plugin))
      throw new ApiError('platform_unsupported', `${plugin.plugin_id} is not for this platform`);
    previousPlugin = await findRegisteredPlugin(invocation, plugin.plugin_id);
    printPluginCommands(plugin, `${source} at ${resolved_commit.slice(0, 12)}`);
    if (previousPlugin) printLine(escapeControlCharacters(`It replaces the plugin in ${previousPlugin.plugin_root}.`));
    if (!yes) await confirmInstall();
    // A build step may add the plugin's keys.
    process.env.HERDR_CONFIG_PATH = ensureHerdrConfig();
    for (const { command } of plugin.build.filter(isPlatformSupported))
      await runChildProcess(command, plugin.plugin_root, 'inherit');
    const repositoryFields = {
      owner,
      repo,
      subdir: pathSegments.join('/') || undefined,
      requested_ref: ref,
      resolved_commit,
    };
    const installedSource = {
      kind: 'github' as const,
      ...repositoryFields,
      managed_path: checkout,
      installed_unix_ms: Date.now(),
    };
    await callRegistry(invocation, 'plugin.link', { path: plugin.plugin_root, enabled: true, source: installedSource });
    printLine(`installed ${plugin.plugin_id}`);
  } catch (error) {
    rmSync(checkout, { recursive: true, force: true });
    throw error;
  }
  removeCheckout(previousPlugin);
}

export async function run(invocation: Invocation<InstallOptions>): Promise<void> {
  if (invocation.command.name === 'plugin install') return installPlugin(invocation);
  const { plugin_id } = invocation.values;
  const plugin = await findRegisteredPlugin(invocation, plugin_id);
  if (!plugin) throw createPluginNotFoundError(plugin_id);
  await callRegistry(invocation, 'plugin.unlink', { plugin_id });
  removeCheckout(plugin);
  printLine(`uninstalled ${plugin_id}`);
}
