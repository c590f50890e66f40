import { STATUSES } from '../../../protocol/status.ts';
import { type Command, createSwitch, type Option } from '../../command.ts';
import { OUTPUT_WAIT_EXTRAS } from '../shared-options.ts';

const PANE_OPTION: Option = { required: true, help: 'A pane id, such as w1:p1.' };

const TIMEOUT_OPTION: Option = { type: 'integer', help: 'The timeout in milliseconds.' };

export const waitCommands: Command[] = [
  {
    name: 'wait agent-status',
    summary: 'Wait until a pane has exactly this status.',
    positional: ['pane_id'],
    options: { pane_id: PANE_OPTION, status: { required: true, choices: STATUSES }, timeout_ms: TIMEOUT_OPTION },
    load: () => import('./agent-status.ts'),
  },
  {
    name: 'wait output',
    summary: 'Wait until a line matches. The older form of `pane wait-output`.',
    positional: ['pane_id'],
    options: {
      pane_id: PANE_OPTION,
      match: { required: true, help: 'Text to find in a line.' },
      regex: createSwitch('Interpret the text as a regular expression.'),
      source: { choices: ['visible', 'recent', 'recent_unwrapped', 'detection'] },
      lines: { type: 'integer', help: 'The number of existing lines to search.' },
      timeout_ms: TIMEOUT_OPTION,
      ...OUTPUT_WAIT_EXTRAS,
    },
    method: 'pane.wait_for_output',
    toRequest: ({ match, regex, ...params }) => ({
      params: { ...params, match: { type: regex ? 'regex' : 'substring', value: match } },
    }),
  },
];
