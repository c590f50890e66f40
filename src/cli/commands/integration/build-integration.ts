/** Converts a manifest's `integration` into edits of the agent's files. */
import { join } from 'node:path';
import type { Manifest } from '../../../detect/catalog.ts';
import type { CommandHooks } from '../../../detect/manifest/host-schema.ts';
import { resolveConfigDirectory } from '../../../host/agents/config-directory.ts';
import { createJsonHooksEdit, createManagedFileEdit, createTomlHooksEdit, type Edit } from './edits.ts';
import { buildHookCommand } from './hook-events.ts';
import { buildPluginFiles } from './plugins.ts';

export interface Integration {
  reports: 'conversation' | 'state' | 'state and conversation';
  edits: Edit[];
  /** A manual step that the user must perform after installation. */
  nextStep?: string;
}

function buildHookEdit(kind: string, { format, events, runs_in_daemon }: CommandHooks, path: string): Edit {
  const commands = Object.keys(events).map((event) => [event, buildHookCommand(kind, event, runs_in_daemon)] as const);
  const mapCommands = (buildEntry: (command: string) => object): Record<string, object> =>
    Object.fromEntries(commands.map(([event, command]) => [event, buildEntry(command)]));
  switch (format) {
    case 'json_groups':
      return createJsonHooksEdit(
        path,
        'hooks',
        mapCommands((command) => ({ hooks: [{ type: 'command', command }] })),
      );
    case 'json_commands':
      return createJsonHooksEdit(
        path,
        undefined,
        mapCommands((command) => ({ type: 'command', command })),
      );
    case 'json_file': {
      const hooks = mapCommands((bash) => [{ type: 'command', bash }]);
      return createManagedFileEdit(path, `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`);
    }
    case 'toml_tables': {
      const tables = commands.map(
        ([event, command]) => `[[hooks]]\nevent = "${event}"\ncommand = ${JSON.stringify(command)}\n`,
      );
      return createTomlHooksEdit(path, tables.join(''));
    }
  }
}

function describeReports({ events }: CommandHooks): Integration['reports'] {
  const states = Object.values(events).map(({ state }) => state);
  if (states.every(Boolean)) return 'state';
  return states.some(Boolean) ? 'state and conversation' : 'conversation';
}

export function buildIntegration({ id, config_directory, integration }: Manifest): Integration | undefined {
  if (!integration) return undefined;
  const path = join(resolveConfigDirectory(config_directory), integration.path);
  const nextStep = integration.next_step;
  if ('events' in integration) {
    return { reports: describeReports(integration), edits: [buildHookEdit(id, integration, path)], nextStep };
  }
  const edits = buildPluginFiles(id, integration, path).map((file) => createManagedFileEdit(...file));
  return { reports: 'state and conversation', edits, nextStep };
}
