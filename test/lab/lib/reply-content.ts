/** The fixed content of the scripted model's replies. */
import type { Question } from './types.ts';

export const HELP =
  'This is a scripted model. Try: say TEXT, think 8, stream 8, stall 8, run COMMAND, edit FILE, ask, plan, ' +
  'fail 429, fail 500, fail overloaded or decoy. Chain them with "then".';

export const REASONING =
  '**Weighing the options**\n\nThe request touches a few files, so I should compare the approaches before changing anything. ';
export const SENTENCES = [
  'The parser reads one token at a time and keeps no global state.',
  'Each token becomes a node, and the nodes form a small tree.',
  'The printer walks that tree and writes the result to a buffer.',
  'Errors carry a line number so that they are easy to find.',
];
export const DECOYS: Record<string, string> = {
  dialog:
    'The permission dialog looks like this:\n\n```\nDo you want to proceed?\n❯ 1. Yes\n  2. No\n\nEsc to cancel · Tab to amend\n```\n\n' +
    'Another tool words it differently:\n\n```\nWould you like to run the following command?\n› 1. Yes, proceed (y)\nPress enter to confirm or esc to cancel\n```',
  spinner:
    'While busy, the status line reads:\n\n```\n✻ Pondering… (12s · ↓ 340 tokens · esc to interrupt)\n• Working (7s • esc to interrupt)\n⠹ Thinking... (esc to cancel, 3s)\n```',
};
export const QUESTIONS: [Question, ...Question[]] = [
  {
    header: 'Database',
    question: 'Which database should the service use?',
    options: [
      { label: 'SQLite', description: 'One file, nothing to operate' },
      { label: 'PostgreSQL', description: 'A server, scales further' },
    ],
  },
  {
    header: 'Tests',
    question: 'How thorough should the tests be?',
    options: [
      { label: 'Smoke only', description: 'A few fast checks' },
      { label: 'Full suite', description: 'Every branch covered' },
    ],
  },
];
export const MULTI_SELECT_QUESTION: Question = {
  header: 'Platforms',
  question: 'Which platforms should the build target?',
  multiSelect: true,
  options: [
    { label: 'Linux', description: 'Servers and CI' },
    { label: 'macOS', description: 'Most laptops' },
    { label: 'FreeBSD', description: 'One customer' },
  ],
};

export const PLAN =
  '# Add a farewell\n\n1. Add `farewell` next to `greet`.\n2. Cover it with a test.\n3. Mention it in the README.\n';
