import type { Command, Declaration, Option } from './command.ts';
import { agentCommands } from './commands/agent/commands.ts';
import { apiCommands } from './commands/api/commands.ts';
import { attachCommands } from './commands/attach/commands.ts';
import { completionCommands } from './commands/completion/commands.ts';
import { configCommands } from './commands/config/commands.ts';
import { doctorCommands } from './commands/doctor/commands.ts';
import { eventsCommands } from './commands/events/commands.ts';
import { herdrCommands } from './commands/herdr/commands.ts';
import { integrationCommands } from './commands/integration/commands.ts';
import { manifestCommands } from './commands/manifest/commands.ts';
import { mcpCommands } from './commands/mcp/commands.ts';
import { methodCommands } from './commands/method-commands.precomputed.ts';
import { notifyCommands } from './commands/notify/commands.ts';
import { paneCommands } from './commands/pane/commands.ts';
import { pluginCommands } from './commands/plugin/commands.ts';
import { queueCommands } from './commands/queue/commands.ts';
import { resourcesCommands } from './commands/resources/commands.ts';
import { serverCommands } from './commands/server/commands.ts';
import { serviceCommands } from './commands/service/commands.ts';
import { sessionCommands } from './commands/session/commands.ts';
import { shimCommands } from './commands/shim/commands.ts';
import { skillCommands } from './commands/skill/commands.ts';
import { statusCommands } from './commands/status/commands.ts';
import { terminalCommands } from './commands/terminal/commands.ts';
import { tmuxCommands } from './commands/tmux/commands.ts';
import { upCommands } from './commands/up/commands.ts';
import { versionCommands } from './commands/version/commands.ts';
import { waitCommands } from './commands/wait/commands.ts';
import { webCommands } from './commands/web/commands.ts';
import { workspaceCommands } from './commands/workspace/commands.ts';
import { worktreeCommands } from './commands/worktree/commands.ts';

/** Help and the reference list these in this order, after the method table's commands. */
export const commandDeclarations: readonly Declaration[] = [
  ...workspaceCommands,
  ...worktreeCommands,
  ...paneCommands,
  ...agentCommands,
  ...pluginCommands,
  ...apiCommands,
  ...serverCommands,
  ...terminalCommands,
  ...attachCommands,
  ...upCommands,
  ...webCommands,
  ...sessionCommands,
  ...statusCommands,
  ...serviceCommands,
  ...doctorCommands,
  ...resourcesCommands,
  ...versionCommands,
  ...eventsCommands,
  ...mcpCommands,
  ...notifyCommands,
  ...configCommands,
  ...skillCommands,
  ...completionCommands,
  ...integrationCommands,
  ...manifestCommands,
  ...waitCommands,
  ...tmuxCommands,
  ...shimCommands,
  ...queueCommands,
  ...herdrCommands,
];

const overridesByName = new Map(
  commandDeclarations
    .filter((entry) => 'overrides' in entry)
    .map(({ overrides, ...override }) => [overrides, override]),
);

function applyOverride(command: Command): Command {
  const override = overridesByName.get(command.name);
  if (!override) return command;
  const options = Object.entries({ ...command.options, ...override.options });
  const enabledOptions = options.filter((entry): entry is [string, Option] => entry[1] !== null);
  return { ...command, ...override, options: Object.fromEntries(enabledOptions) };
}

/** Every command. A command's `load` imports its code only when it runs. */
export const commands: readonly Command[] = [
  ...methodCommands.map(applyOverride),
  ...commandDeclarations.filter((entry) => 'name' in entry),
];
