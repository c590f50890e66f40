import { STATUSES } from '../../../protocol/status.ts';
import { createSwitch, type Declaration } from '../../command.ts';
import { createPaneAttachCommand, createRenamePatch, readPatch, TARGET_OPTION } from '../shared-options.ts';

export const agentCommands: Declaration[] = [
  { overrides: 'agent read', ...readPatch },
  { overrides: 'agent rename', ...createRenamePatch('name') },
  {
    overrides: 'agent list',
    options: { all_hosts: createSwitch('Also list the agents of every host in the settings.') },
    load: ({ all_hosts }) => (all_hosts ? import('./list.ts') : undefined),
  },
  {
    overrides: 'agent start',
    options: {
      argv: null,
      args: { list: true, help: "The agent's arguments, or without --kind any program and its arguments." },
      wait: createSwitch('With a kind, this is the default; --no-wait returns at once.'),
    },
    toRequest({ args, ...params }) {
      if (args && !params.kind) return { params: { ...params, argv: args } };
      return { params: { kind: params.name, ...params, args } };
    },
  },
  {
    overrides: 'agent prompt',
    options: {
      text: { help: 'The prompt. Without it, or with -, standard input is read.' },
      file: { help: 'Read the prompt from this file.' },
      wait: createSwitch('Return when that turn ends or blocks.'),
      until: { list: true, choices: STATUSES, help: 'With --wait: a status.' },
      timeout_ms: { type: 'integer', help: 'With --wait: the timeout in milliseconds.' },
    },
    load: () => import('./prompt.ts'),
  },
  {
    overrides: 'agent wait',
    options: { status: { choices: STATUSES, help: 'One status; idle also accepts done.' } },
    load: () => import('./wait.ts'),
  },
  {
    overrides: 'agent explain',
    options: {
      target: { help: "A pane id or an agent's name." },
      file: { help: 'Evaluate a screen saved as text instead. Needs no server.' },
      agent: { help: 'With --file: the kind of agent.' },
      format: { choices: ['text', 'json'] },
      verbose: createSwitch('List every rule, and whether it matches.'),
    },
    load: () => import('./explain.ts'),
  },
  createPaneAttachCommand('agent attach', "Attach to one agent's pane only."),
  {
    name: 'agent close',
    summary: "Close an agent's pane and terminate the agent.",
    positional: ['target'],
    options: { target: TARGET_OPTION },
    load: () => import('./close.ts'),
  },
  {
    name: 'agent replay',
    summary: 'Show the statuses detected in a recording. Needs no server.',
    positional: ['file'],
    options: {
      file: { required: true, help: 'An asciicast, as `pane record` writes; it may be gzipped.' },
      agent: { help: "The kind of agent. Default: the kind in the recording's header." },
      at: { type: 'number', help: 'Explain the status at this second instead.' },
    },
    load: () => import('./replay.ts'),
  },
];
