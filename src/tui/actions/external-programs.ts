/** Actions that run the user's editor and custom commands. */

import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { KeyCommand } from '../../config/keys.ts';
import { isDirectory, writeFileAtomically } from '../../host/fs/files.ts';
import { getConfigPath } from '../../host/fs/paths.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import { getPaneDirectory } from '../../protocol/naming.ts';
import type { App } from '../app.ts';
import { DEFAULT_CONFIG_TEXT } from '../defaults.precomputed.ts';
import { splitPane } from './layout.ts';
import { invokeAction } from './plugins.ts';

const LINE_ARGUMENT_EDITORS = [
  'vi',
  'vim',
  'nvi',
  'nvim',
  'view',
  'nano',
  'emacs',
  'emacsclient',
  'kak',
  'micro',
  'less',
];

/** Opens `$1`, at line `$2` if that is set. `$VISUAL` or `$EDITOR` may include arguments. */
const EDITOR_SCRIPT = `editor=\${VISUAL:-\${EDITOR:-vi}}; program=\${editor%% *}
case \${2:+\${program##*/}} in ${LINE_ARGUMENT_EDITORS.join('|')}) set -- "+$2" "$1" ;; *) set -- "$1" ;; esac
eval "exec $editor"' "$@"'`;

async function runInShell(name: string, script: string, args: string[], options: SpawnOptions): Promise<void> {
  const child = spawn('/bin/sh', ['-c', script, 'sh', ...args], options);
  if (options.detached) child.unref();
  const [exitCode] = await once(child, 'exit');
  if (exitCode) throw new Error(exitCode === 127 ? `${name} was not found` : `${name} exited with code ${exitCode}`);
}

function openEditor(app: App, path: string, line?: number): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const args = [path, String(line ?? '')];
  return app.runWithTerminalReleased(() => runInShell(editor, EDITOR_SCRIPT, args, { stdio: 'inherit' }));
}

/** Edits `reference`, a path with an optional `:LINE`, in a split, so that it works on the pane's host. */
export async function editPath(app: App, reference: string): Promise<void> {
  const { connection } = app;
  const pane = connection.focusedPane;
  if (!pane) return;
  const [, path = '', line = ''] = /^(.*?)(?::(\d+)(?::\d+)?)?$/s.exec(reference) ?? [];
  const absolutePath = resolve(
    getPaneDirectory(pane) ?? '/',
    path.replace(/^~(?=\/)/, () => connection.home),
  );
  const script = `[ -e "$1" ] || { printf '%s does not exist. Press Enter.\\n' "$1"; read -r _; exit 1; }; ${EDITOR_SCRIPT}`;
  if (connection.state.popup?.scratch) await connection.call('popup.scratch', { hide: true });
  await splitPane(app, pane, 'right', { command: ['/bin/sh', '-c', script, 'sh', absolutePath, line] });
}

/** Opens `url` in this machine's browser. Without a desktop, copies it instead. */
export function openUrl(app: App, url: string): void {
  const isMac = process.platform === 'darwin';
  const hasDesktop = isMac ? !app.terminal.traits.isRemote : process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  const opener = isMac ? 'open' : 'xdg-open';
  if (!hasDesktop || !findExecutable(opener, process.env.PATH)) {
    app.copyText(url);
    app.toasts.showNotice('No browser is available here; copied the link');
    return;
  }
  app.toasts.showNotice(`Opening ${url}`);
  runInShell(opener, `exec ${opener} "$1"`, [url], { stdio: 'ignore', detached: true }).catch((error) =>
    app.toasts.showError(error),
  );
}

export async function editSettings(app: App): Promise<void> {
  if (!existsSync(getConfigPath())) writeFileAtomically(getConfigPath(), DEFAULT_CONFIG_TEXT);
  await openEditor(app, getConfigPath());
}

export async function editHistory(app: App, paneId: string): Promise<void> {
  const { transcript } = app.historyViews.createScrollback(paneId);
  const history = (
    await transcript.readText(
      { line: transcript.firstLine, x: 0 },
      { line: transcript.lastLine, x: transcript.cols - 1 },
    )
  ).trimEnd();
  const directory = mkdtempSync(join(tmpdir(), 'covey-history-'));
  using scope = app.scope.createChild();
  scope.add(() => rmSync(directory, { recursive: true, force: true }));
  writeFileSync(join(directory, 'history.txt'), `${history}\n`, { mode: 0o600 });
  await openEditor(app, join(directory, 'history.txt'), history.split('\n').length);
}

/** Runs a `[[keys.command]]` entry. */
export async function runCommand(
  app: App,
  { type, command, description, width = '90%', height = '90%' }: KeyCommand,
): Promise<void> {
  const { connection, toasts } = app;
  const pane = connection.focusedPane;
  if (type === 'plugin_action') return void (await invokeAction(app, command, 'keybinding'));
  if (!pane) return;
  const directory = getPaneDirectory(pane) ?? '';
  const env = {
    HERDR_ACTIVE_WORKSPACE_ID: pane.workspace_id,
    HERDR_ACTIVE_TAB_ID: pane.tab_id,
    HERDR_ACTIVE_PANE_ID: pane.pane_id,
    HERDR_ACTIVE_PANE_CWD: directory,
  };
  if (type === 'shell') {
    // This process has the user's own identity.
    if (connection.workspace?.profile !== undefined && !connection.host)
      return void (await connection.call('workspace.run_command', { pane_id: pane.pane_id, command, env }));
    // The command would run locally, where the remote pane's id and directory are invalid.
    if (connection.host) return toasts.showNotice('Shell key bindings require a local pane');
    const options: SpawnOptions = {
      env: { ...process.env, ...app.options.serverEnv, ...env },
      cwd: isDirectory(directory) ? directory : undefined,
      stdio: 'ignore',
      detached: true,
    };
    runInShell(command, command, [], options).catch((error) => toasts.showError(error));
    return;
  }
  const launch = { command: ['/bin/sh', '-c', command], env };
  if (type === 'popup')
    await connection.call('popup.open', { ...launch, title: description ?? command, width, height });
  else await splitPane(app, pane, 'right', launch);
}
