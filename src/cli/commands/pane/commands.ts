import { createSwitch, createUsageError, type Declaration } from '../../command.ts';
import {
  createRenamePatch,
  OUTPUT_WAIT_EXTRAS,
  readPatch,
  reportMetadataPatch,
  requireOneOption,
  TARGET_OPTION,
} from '../shared-options.ts';

const SPLIT_DIRECTIONS = ['right', 'down'];

export const paneCommands: Declaration[] = [
  { overrides: 'pane read', ...readPatch },
  { overrides: 'pane rename', ...createRenamePatch('label') },
  { overrides: 'pane report-metadata', ...reportMetadataPatch },
  {
    overrides: 'pane focus',
    summary: 'Focus a pane, or an adjacent pane.',
    options: {
      pane_id: { help: 'A pane id; with --direction, by default the calling pane.' },
      direction: { choices: ['left', 'right', 'up', 'down'] },
    },
    toRequest(params) {
      if (!params.pane_id && !params.direction) throw createUsageError('specify PANE or --direction');
      return { method: params.direction ? 'pane.focus_direction' : 'pane.focus', params };
    },
  },
  {
    overrides: 'pane zoom',
    options: {
      mode: null,
      toggle: createSwitch('The default.'),
      on: createSwitch('Zoom in.'),
      off: createSwitch('Zoom out.'),
    },
    toRequest({ pane_id, ...modes }) {
      const mode =
        Object.keys(modes).length > 0
          ? requireOneOption(modes, Object.keys(modes), '--toggle, --on and --off')
          : undefined;
      return { params: { pane_id, mode } };
    },
  },
  {
    overrides: 'pane move',
    options: {
      destination: null,
      tab_id: { help: 'Move into this tab.' },
      split: { choices: SPLIT_DIRECTIONS, help: 'With --tab. Default: right.' },
      target_pane_id: { help: 'With --tab: the pane to split.' },
      ratio: { type: 'number', help: 'With --tab: the fraction of space that the split pane retains.' },
      new_tab: createSwitch('Move to a new tab.'),
      workspace_id: { help: 'With --new-tab: the workspace of the new tab.' },
      new_workspace: createSwitch('Move to a new workspace.'),
      label: { help: 'The label of the new tab or workspace.' },
      tab_label: { help: "With --new-workspace: its tab's label." },
      focus: createSwitch("Move the user's focus there. Called as herdr, this is the default."),
    },
    toRequest({ pane_id, focus, ...destinationOptions }) {
      const destinationKey = requireOneOption(
        destinationOptions,
        ['tab_id', 'new_tab', 'new_workspace'],
        '--tab, --new-tab and --new-workspace',
      );
      return {
        params: {
          pane_id,
          focus,
          destination: { split: 'right', ...destinationOptions, type: destinationKey.replace('_id', '') },
        },
      };
    },
  },
  {
    overrides: 'pane wait-output',
    options: {
      match: { help: 'Text to find in a line.' },
      regex: { help: 'A pattern to find in a line.' },
      ...OUTPUT_WAIT_EXTRAS,
    },
    toRequest(values) {
      const key = requireOneOption(values, ['match', 'regex'], '--match and --regex');
      return { params: { ...values, match: { type: key === 'match' ? 'substring' : 'regex', value: values[key] } } };
    },
  },
  { overrides: 'pane run', load: () => import('./run-command.ts') },
  {
    name: 'pane record',
    summary: "Record a pane's output as asciicast v2, until Ctrl-C or the pane closes.",
    positional: ['target', 'output'],
    options: {
      target: TARGET_OPTION,
      output: { help: 'By default, standard output.' },
      force: createSwitch('Replace the file.'),
    },
    load: () => import('./record.ts'),
  },
];
