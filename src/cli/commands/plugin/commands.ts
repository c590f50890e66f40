import { type CommandPatch, createSwitch, type Declaration } from '../../command.ts';

const plugin_id = { required: true, help: "A plugin's id." };
const registryPatch: CommandPatch = { load: () => import('./registry.ts') };

export const pluginCommands: Declaration[] = [
  {
    overrides: 'plugin link',
    ...registryPatch,
    options: { enabled: null, source: null, disabled: createSwitch('Register the plugin as disabled.') },
  },
  { overrides: 'plugin unlink', ...registryPatch },
  { overrides: 'plugin enable', ...registryPatch },
  { overrides: 'plugin disable', ...registryPatch },
  { overrides: 'plugin list', ...registryPatch },
  { overrides: 'plugin pane open', toRequest: (params) => ({ params: { ...params, focus: params.focus ?? true } }) },
  {
    name: 'plugin install',
    summary: 'Fetch a plugin from GitHub, show its commands, confirm, then build and register it.',
    positional: ['source'],
    options: {
      source: { required: true, help: 'OWNER/REPO, or OWNER/REPO/DIRECTORY.' },
      ref: { help: 'A branch, tag or commit.' },
      yes: createSwitch('Skip the confirmation.'),
    },
    load: () => import('./install.ts'),
  },
  {
    name: 'plugin uninstall',
    summary: 'Unregister a plugin, and delete its files if `install` fetched them. Its settings are preserved.',
    positional: ['plugin_id'],
    options: { plugin_id },
    load: () => import('./install.ts'),
  },
  {
    name: 'plugin config-dir',
    summary: "Print the directory for a plugin's settings, creating it if needed.",
    positional: ['plugin_id'],
    options: { plugin_id },
    load: () => import('./config-dir.ts'),
  },
];
