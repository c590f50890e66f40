import { homedir } from 'node:os';
import { defineAttachedState } from '../../base/observed.ts';
import * as s from '../../base/schema.ts';
import { toSingleLine } from '../../base/text.ts';
import { parseChord } from '../../config/bindings.ts';
import { isDirectory } from '../../host/fs/files.ts';
import { BackgroundCommands } from '../../host/process/background-commands.ts';
import { ApiError } from '../../protocol/errors.ts';
import { getCwd } from '../pane/pane.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import { buildWorkspaceEnv } from '../profiles/profiles.ts';
import { OK } from '../rpc/context.ts';
import { findPane, findPaneLocation, findWorkspace } from '../rpc/targets.ts';
import type { FeatureHandlers } from '../services.ts';
import { buildHelperEnvironment } from '../session/environment.ts';
import type { Feature } from '../session/feature.ts';

// Commands run one at a time, so that keys take effect in the order pressed.
const commands = new BackgroundCommands(1);
const shellCommands = new BackgroundCommands(64);
const COMMAND_TIMEOUT_MS = 60_000;

/** Maps each bound key to the argv of its command. */
const getKeysState = defineAttachedState<{ keys?: Record<string, string[]> }>({});

export const workspaceKeysFeature: Feature = {
  fields: {
    workspace: [
      createFieldFactory(getKeysState).defineProperty('crash', 'keys', s.optional(s.dictionary(s.strings)), 'keys'),
    ],
  },
  describeWorkspace(workspace) {
    const { keys } = getKeysState(workspace);
    return { keys: keys && Object.keys(keys) };
  },
};

export const workspaceKeyHandlers = {
  'workspace.bind_keys': ({ workspace_id, keys }, context) => {
    const bindings = Object.entries(keys).map(([text, argv]) => {
      const chord = parseChord(text);
      if (!chord) throw new ApiError('invalid_key', `keys: unknown key "${text}"`);
      return [chord.prefixed ? `prefix+${chord.key}` : chord.key, argv];
    });
    getKeysState(findWorkspace(context, workspace_id)).keys =
      bindings.length > 0 ? Object.fromEntries(bindings) : undefined;
    context.session.changed.emit();
    return OK;
  },
  'workspace.run_command': ({ pane_id, command, env: extraEnv }, context) => {
    const { workspace, tab, slot } = findPaneLocation(context, pane_id);
    const env = buildHelperEnvironment(
      context.session,
      { workspace_id: workspace.id, tab_id: tab.id, pane_id: slot.id },
      { ...buildWorkspaceEnv(context.session, workspace), ...extraEnv },
    );
    const cwd = [getCwd(findPane(context, pane_id).persisted), workspace.cwd].find(isDirectory) ?? homedir();
    void shellCommands.run({ argv: ['/bin/sh', '-c', command], cwd, env }).then(({ exit_code, error }) => {
      if (exit_code !== 0) context.alerts.showProblem(`${command}: ${error ?? `exit code ${exit_code}`}`);
    });
    return OK;
  },
  'workspace.run_key': async ({ pane_id, key }, context) => {
    const { workspace, tab, slot } = findPaneLocation(context, pane_id);
    const argv = Object.entries(getKeysState(workspace).keys ?? {}).find(([chord]) => chord === key)?.[1];
    if (!argv) throw new ApiError('invalid_key', `${key} is not bound in workspace ${workspace.id}`);
    const env = buildHelperEnvironment(
      context.session,
      { workspace_id: workspace.id, tab_id: tab.id, pane_id: slot.id },
      buildWorkspaceEnv(context.session, workspace),
    );
    const cwd = isDirectory(workspace.cwd) ? workspace.cwd : homedir();
    const { exit_code, error, stderr = '' } = await commands.run({ argv, cwd, env, timeoutMs: COMMAND_TIMEOUT_MS });
    if (exit_code !== 0)
      throw new ApiError(
        'key_command_failed',
        `${key}: ${error ?? (toSingleLine(stderr, 200) || `exit code ${exit_code}`)}`,
      );
    return OK;
  },
} satisfies FeatureHandlers;
