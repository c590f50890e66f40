/** Runs commands, scripts, configuration files and hooks on one tmux server. */

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { getErrorMessage } from '../base/text.ts';
import { parseTmuxScript, type TmuxSequence, TmuxSyntaxError } from '../config/tmux-script.ts';
import { TmuxCommandError, UnsupportedError } from './arguments.ts';
import type { ParsedCommand, ScriptRunner } from './command.ts';
import { parseCommand } from './command-table.ts';
import { setEnvironmentVariable } from './commands/environment.ts';
import { readFile } from './files.ts';
import { type HookEvent, takeHookEvents } from './hook-events.ts';
import { findHookLevel } from './hook-names.ts';
import { getArrayItems, readGlobalArray } from './options.ts';
import { evaluateCondition, renderFormat } from './render.ts';
import type { Server } from './server.ts';
import { tryFindTarget } from './targets.ts';

const MAX_SCRIPT_DEPTH = 50;
const MAX_MESSAGES = 200;
/** The user's own file is written for tmux's interface, so its key bindings, plugins and sessions are left out. */
const DEFAULT_FILE_COMMAND = /^(set-(window-)?option|set-environment|if-shell|source-file)$/;
/** After a reboot, the sessions exist already. */
const RESTORING_COMMAND = /^(set-(window-)?option|set-environment|if-shell|source-file|set-hook|(un)?bind-key)$/;

export const formatError = (error: unknown): string => getErrorMessage(error).replace(/\p{Cc}/gu, ' ');

function getTargetKind(commandName: string): 'session' | 'window' | 'pane' {
  if (/session|environment|list-windows/.test(commandName)) return 'session';
  return /window|list-panes/.test(commandName) && commandName !== 'split-window' ? 'window' : 'pane';
}

export class Interpreter implements ScriptRunner {
  private depth = 0;
  /** Set while a configuration file runs of which only these commands apply. */
  private allowedCommands: RegExp | undefined;
  /** Errors go only to `show-messages`. */
  private isQuiet = false;

  constructor(readonly server: Server) {}

  /** Opens the server. If it is not running and `canStart` is set, starts it with the `-f` files `configFiles`. */
  async connect(canStart: boolean, configFiles: string[] = []): Promise<void> {
    const { server } = this;
    await server.connect(canStart);
    await this.open();
    if (server.isRunning) return;
    if (!canStart) throw server.createNotRunningError();
    await server.start(configFiles.length > 0 ? configFiles.map((path) => resolve(path)) : undefined);
    await this.loadConfig(server.state.configFiles ? undefined : DEFAULT_FILE_COMMAND);
  }

  async open(): Promise<void> {
    const { server } = this;
    if (server.isOpen) return;
    await server.open();
    if (server.isRestored) await this.reloadConfig();
    await this.runEventHooks(takeHookEvents(server));
  }

  splitScript(script: string): string[][] {
    return this.parseScript(script).flatMap(({ commands }) => commands);
  }

  parseCommands(commands: string[][]): ParsedCommand[] {
    const aliases = [...readGlobalArray(this.server.state, 'command-alias').values()];
    return commands
      .flatMap(([name = '', ...args]) => {
        const script = aliases.find((alias) => alias.startsWith(`${name}=`))?.slice(name.length + 1);
        const expansion = script ? this.splitScript(script) : [[name]];
        return [...expansion.slice(0, -1), [...(expansion.at(-1) ?? []), ...args]];
      })
      .map(parseCommand);
  }

  async runCommand({ name, command, args }: ParsedCommand): Promise<void> {
    const { server } = this;
    if (this.allowedCommands?.test(name) === false) throw new TmuxCommandError(`${name} was skipped`);
    await this.open();
    // Refuse an unusable format before anything is created.
    if (args.has('P') && args.has('F')) await renderFormat(server, args.get('F') as string, undefined);
    const hookName = `after-${name.replace('-window-option', '-option')}`;
    const hasHook = !server.hookVariables && findHookLevel(hookName);
    const targetPaneId = hasHook ? tryFindTarget(server, args.get('t'), getTargetKind(name))?.state.id : undefined;
    server.createdPaneId = undefined;
    await command.run(server, args, this);
    // A command that has released the lock did not change the sessions, and other commands may have since.
    const events = server.isOpen ? takeHookEvents(server) : [];
    if (hasHook) await this.runHook(hookName, server.createdPaneId ?? targetPaneId);
    // As in tmux, the commands of a hook cause no hooks, and a pane that is killed has not exited.
    const isKill = name.startsWith('kill-') || args.has('k');
    if (!server.hookVariables)
      await this.runEventHooks(events.filter((event) => !isKill || event.name !== 'pane-exited'));
  }

  /** A failed command is reported and skips the rest of its line. */
  async runScript(script: string, path?: string, isDryRun = false): Promise<void> {
    if (this.depth >= MAX_SCRIPT_DEPTH) throw new TmuxCommandError('too many nested files');
    this.depth++;
    try {
      for (const { line, commands } of this.parseScript(script, path, isDryRun)) {
        try {
          // Each command is parsed in its turn, so that an unsupported one does not discard those before it.
          for (const argv of commands)
            for (const command of this.parseCommands([argv])) if (!isDryRun) await this.runCommand(command);
        } catch (error) {
          if (isDryRun && error instanceof UnsupportedError) continue;
          this.reportError(path ? `${path}:${line}: ${formatError(error)}` : formatError(error));
        }
      }
    } finally {
      this.depth--;
    }
  }

  async runHook(name: string, paneId: number | undefined, variables = {}): Promise<void> {
    const { server } = this;
    const { currentPaneId, hookVariables } = server;
    const pane = server.findPaneById(paneId) ?? tryFindTarget(server, undefined, 'pane');
    const scripts = [...getArrayItems(server.state, pane, name).values()];
    if (scripts.length === 0) return;
    Object.assign(server, { currentPaneId: pane?.state.id, hookVariables: { hook: name, ...variables } });
    try {
      for (const script of scripts) await this.runScript(script);
    } finally {
      Object.assign(server, { currentPaneId, hookVariables });
    }
  }

  /** Runs the hooks of the events since the last command, and leaves the server open. */
  async runPendingHooks(): Promise<void> {
    do await this.open();
    while (!this.server.isOpen);
  }

  private async runEventHooks(events: HookEvent[]): Promise<void> {
    if (events.length === 0) return;
    await this.runWithoutClient(true, async () => {
      for (const { name, paneId, variables } of events) await this.runHook(name, paneId, variables);
    });
  }

  /** As in tmux, an error in `job` does not fail the command line. */
  private async runWithoutClient(isQuiet: boolean, job: () => Promise<void>): Promise<void> {
    const { server, isQuiet: wasQuiet } = this;
    const { hasClient, exitCode } = server;
    server.hasClient = false;
    this.isQuiet = isQuiet;
    try {
      await job();
    } finally {
      Object.assign(server, { hasClient, exitCode });
      this.isQuiet = wasQuiet;
    }
    await this.open();
  }

  private async loadConfig(allowedCommands: RegExp | undefined): Promise<void> {
    const { state, configPaths } = this.server;
    await this.runWithoutClient(allowedCommands !== undefined, async () => {
      this.allowedCommands = allowedCommands;
      for (const path of state.configFiles ?? configPaths.filter(existsSync)) {
        try {
          await this.runScript(readFile(path).toString(), path);
        } catch (error) {
          this.reportError(formatError(error));
        }
      }
      this.allowedCommands = undefined;
    });
  }

  /** Restores the values that are not saved for a reboot. A saved option is newer than the file's. */
  private async reloadConfig(): Promise<void> {
    const { server } = this;
    const savedOptions = structuredClone(server.state.options);
    await this.loadConfig(server.state.configFiles ? RESTORING_COMMAND : DEFAULT_FILE_COMMAND);
    for (const level of ['server', 'session', 'window'] as const)
      Object.assign(server.state.options[level], savedOptions[level]);
  }

  private parseScript(script: string, path?: string, isDryRun = false): TmuxSequence[] {
    const { server } = this;
    try {
      return parseTmuxScript(script, {
        getVariable: (name) => server.getEnvironmentVariable(name),
        isConditionTrue: (format) => evaluateCondition(server, format),
        onAssignment: (name, value, isHidden) =>
          isDryRun || setEnvironmentVariable(server.state, name, value, isHidden),
      });
    } catch (error) {
      throw error instanceof TmuxSyntaxError && path
        ? new TmuxCommandError(`${path}:${error.line}: ${error.message}`)
        : error;
    }
  }

  private reportError(message: string): void {
    const { server } = this;
    server.state.messages = [...(server.state.messages ?? []), message].slice(-MAX_MESSAGES);
    server.exitCode = 1;
    if (!this.isQuiet) process.stderr.write(`${message}\n`);
  }
}
