import { getErrorMessage } from '../../base/text.ts';
import { getPluginRegistryPath } from '../../host/fs/paths.ts';
import { watchPath } from '../../host/fs/watch.ts';
import { HOOKABLE_EVENTS, isPlatformSupported } from '../../host/plugins/manifest.ts';
import { createPluginNotFoundError, readPlugins } from '../../host/plugins/registry.ts';
import { BackgroundCommands } from '../../host/process/background-commands.ts';
import { ApiError } from '../../protocol/errors.ts';
import { buildUnderscoreEnvelope, type NumberedEvent } from '../../protocol/events.ts';
import type { PluginContext, PluginInfo, PluginLog } from '../../protocol/methods/plugin.ts';
import { HOOK_TIMEOUT_MS } from '../events/event-commands.ts';
import { getEventSubject } from '../events/matching.ts';
import { buildWorkspaceEnv, ProfileWorkspaceIndex } from '../profiles/profiles.ts';
import { buildHelperEnvironment } from '../session/environment.ts';
import type { Session } from '../session/session.ts';
import { buildLocationContext, buildPluginVariables, buildSubjectContext } from './context.ts';
import { formatFailure, reportPaneFailures, type ShowProblem } from './failures.ts';

const MAX_COMMANDS_PER_PLUGIN = 32;
const MAX_LOG_ENTRIES = 200;
const USER_SOURCES = ['keybinding', 'palette', 'link_click'];

type Trigger = { action_id: string } | { event: string; json?: string };

/** Runs plugin commands. Each plugin has a separate queue, so a hung plugin does not block the others. */
export class Plugins {
  installed: PluginInfo[] = [];
  readonly logs: PluginLog[] = [];
  private readonly queues = new Map<string, BackgroundCommands>();
  private readonly profileWorkspaces: ProfileWorkspaceIndex;
  private lastLogId = 0;

  constructor(
    private readonly session: Session,
    private readonly onProblem: ShowProblem,
  ) {
    this.profileWorkspaces = new ProfileWorkspaceIndex(session);
    session.scope.add(() => {
      for (const queue of this.queues.values()) queue.stopAll();
    });
  }

  get active(): PluginInfo[] {
    return this.installed.filter((plugin) => plugin.enabled && isPlatformSupported(plugin));
  }

  /** Call this after the socket is listening. */
  start(): void {
    const { session } = this;
    const reloadPlugins = (): void => this.runAndReportErrors(() => this.reload());
    reloadPlugins();
    reportPaneFailures(session, this.onProblem);
    session.scope.add(watchPath(getPluginRegistryPath(), reloadPlugins));
    session.scope.add(session.events.added.on((event) => this.runAndReportErrors(() => this.onEvent(event))));
    for (const plugin of this.active) {
      const context = { ...buildLocationContext(session, session.focusedLocation), invocation_source: 'startup' };
      for (const { command } of plugin.startup.filter(isPlatformSupported))
        this.runAndReportErrors(() => this.runCommand(plugin, command, context, { event: 'startup' }));
    }
  }

  reload(): void {
    this.installed = readPlugins();
    this.profileWorkspaces.recordOpenWorkspaces();
    for (const [id, queue] of this.queues) {
      if (this.active.some(({ plugin_id }) => plugin_id === id)) continue;
      queue.stopAll();
      this.queues.delete(id);
    }
  }

  getUsablePlugin(id: string): PluginInfo {
    const plugin = this.installed.find(({ plugin_id }) => plugin_id === id);
    if (!plugin) throw createPluginNotFoundError(id);
    if (!plugin.enabled)
      throw new ApiError('plugin_disabled', `plugin ${id} is disabled`, `run \`covey plugin enable ${id}\``);
    if (!isPlatformSupported(plugin))
      throw new ApiError('platform_unsupported', `plugin ${id} is not for this platform`);
    return plugin;
  }

  runCommand(plugin: PluginInfo, command: string[], context: PluginContext, trigger: Trigger): PluginLog {
    const { plugin_id, plugin_root } = plugin;
    const isAction = 'action_id' in trigger;
    const triggerVariables = isAction
      ? { ACTION_ID: trigger.action_id }
      : { EVENT: trigger.event, EVENT_JSON: trigger.json };
    const workspace = isAction
      ? this.session.topology.workspaces.find(({ id }) => id === context.workspace_id)
      : trigger.json && this.profileWorkspaces.findWorkspace(context.workspace_id);
    const env = buildHelperEnvironment(
      this.session,
      { ...context, pane_id: context.focused_pane_id },
      {
        ...(workspace && buildWorkspaceEnv(this.session, workspace)),
        ...buildPluginVariables(plugin, context, triggerVariables),
      },
    );
    const triggerFields = isAction ? trigger : { event: trigger.event };
    const log: PluginLog = {
      log_id: `plugin-log-${++this.lastLogId}`,
      plugin_id,
      ...triggerFields,
      command,
      status: 'running',
      started_unix_ms: Date.now(),
    };
    if (this.logs.push(log) > MAX_LOG_ENTRIES) this.logs.shift();
    const queue = this.queues.get(plugin_id) ?? new BackgroundCommands(MAX_COMMANDS_PER_PLUGIN);
    this.queues.set(plugin_id, queue);
    const timeoutMs = !isAction && trigger.json ? HOOK_TIMEOUT_MS : undefined;
    void queue.run({ argv: command, cwd: plugin_root, env, timeoutMs }).then((result) => {
      Object.assign(log, result, {
        status: result.exit_code === 0 ? 'succeeded' : 'failed',
        finished_unix_ms: Date.now(),
      });
      const isStartedByUser = isAction && USER_SOURCES.includes(context.invocation_source ?? '');
      // A command also fails when disabling its plugin removes the queue.
      if (
        !isStartedByUser ||
        log.status !== 'failed' ||
        this.queues.get(plugin_id) !== queue ||
        this.session.scope.disposed
      )
        return;
      const failure = formatFailure(
        log.error ?? `exit code ${log.exit_code}`,
        (log.stderr || log.stdout || '').split('\n'),
      );
      this.onProblem(failure, `${plugin_id}.${trigger.action_id} failed`);
    });
    return log;
  }

  private onEvent(event: NumberedEvent): void {
    if (this.installed.length === 0 || !HOOKABLE_EVENTS.includes(event.name)) return;
    this.profileWorkspaces.recordOpenWorkspaces();
    for (const plugin of this.active) {
      for (const { command } of plugin.events.filter((hook) => hook.on === event.name && isPlatformSupported(hook))) {
        const context = { ...buildSubjectContext(this.session, getEventSubject(event)), invocation_source: 'event' };
        this.runCommand(plugin, command, context, {
          event: event.name,
          json: JSON.stringify(buildUnderscoreEnvelope(event)),
        });
      }
    }
  }

  private runAndReportErrors(job: () => void): void {
    try {
      job();
    } catch (error) {
      this.onProblem(`plugins: ${getErrorMessage(error)}`);
    }
  }
}
