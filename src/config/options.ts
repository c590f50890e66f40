/** The schema of all settings. Types, defaults, validation, the default file and the reference are derived from it. */

import * as z from 'zod';
import { parseToml } from '../base/toml.ts';
import { SSH_DESTINATION } from '../protocol/bridge.ts';
import { EVENT_NAMES } from '../protocol/events.ts';
import { STATUSES } from '../protocol/status.ts';
import { KeysSection } from './keys.ts';
import { findUnknownField, STATUS_ROW_FIELDS } from './status-fields.ts';
import { PushChannels, WebSection } from './web-and-push.ts';

const defineBoolean = (defaultValue: boolean, help: string): z.ZodDefault<z.ZodBoolean> =>
  z.boolean().default(defaultValue).describe(help);
const defineInteger = (defaultValue: number, min: number, max: number, help: string): z.ZodDefault<z.ZodInt> => {
  const error = `must be from ${min} to ${max}`;
  return z.int().min(min, error).max(max, error).default(defaultValue).describe(help);
};
const defineColour = (help: string, example: string): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .regex(/^#[0-9a-f]{6}$/i, 'must be a colour such as "#7aa2f7"')
    .optional()
    .meta({ description: help, example });

const Argv = z.array(z.string()).min(1, 'must name a program');

const StatusTemplate = z.string().refine((template) => !findUnknownField(template), {
  error: ({ input }) =>
    `${findUnknownField(String(input))} is not a field; use ${STATUS_ROW_FIELDS.join(', ')} or token:NAME`,
});

const EventCommand = z.strictObject({
  event: z.enum(EVENT_NAMES).describe('The event to run on.'),
  agent_status: z.enum(STATUSES).optional().describe('Run only if the event carries this status.'),
  command: Argv.describe('The program and its arguments. No shell is involved.'),
});

const Destination = z.string().regex(SSH_DESTINATION, 'must be a name such as "build" or "me@build"');

const Host = z
  .strictObject({
    name: z.string().trim().min(1, 'must not be empty').describe('What the sidebar and `--remote` call it.'),
    ssh: Destination.optional().describe('The destination for ssh. Unset, it is the name.'),
    via: z.string().trim().min(1, 'must be a command').optional().describe('A command to use in place of ssh.'),
    session: z.string().optional().describe('The session on the remote host. Unset, it is the default session.'),
  })
  .refine(({ ssh, via }) => !ssh || !via, 'give only one of ssh and via')
  .refine(
    ({ name, ssh, via }) => ssh || via || SSH_DESTINATION.test(name),
    'name is not a valid ssh destination; add ssh or via',
  );

const MAX_MB = 100_000_000;
const AbsolutePath = z.string().regex(/^~?\//, 'must start with / or ~/');

const Repository = z.strictObject({
  path: AbsolutePath.describe('The path of the main checkout.'),
  copy: z.array(z.string()).optional().describe('More ignored files to copy.'),
  setup: Argv.optional().describe('A program and its arguments, run in each new checkout.'),
  check: z
    .union([z.string().trim().min(1), Argv])
    .optional()
    .describe('A shell command, or a program and its arguments, that must pass on the result of a merge.'),
});

const Profile = z.strictObject({
  name: z
    .string()
    .regex(/^\w[\w.-]{0,63}$/, 'must be letters, digits, _ . or -')
    .describe("Also the name of the profile's directory."),
  git_name: z.string().optional().describe('The author and committer.'),
  git_email: z.string().optional().describe('The email address of the author and committer.'),
  ssh_key: AbsolutePath.optional().describe('The only key that git offers over ssh.'),
  allow_env: z
    .array(z.string().regex(/^[\w*]+$/, 'must be a variable name, in which * matches any characters'))
    .optional()
    .describe("More variables to take from the server and the shell's start-up files. `*` matches any characters."),
  shared_logins: z
    .array(z.string())
    .optional()
    .describe('Agent kinds that may use your own login because the profile cannot separate it.'),
});

export const ConfigSchema = z.strictObject({
  terminal: z
    .strictObject({
      shell: z
        .union([z.string().min(1, 'must name a program'), Argv])
        .transform((shell) => [shell].flat())
        .optional()
        .meta({
          description: 'What a new pane runs: a program, or a list with its arguments. Unset, it is `$SHELL`.',
          example: ['zsh', '-l'],
        }),
      history_lines: defineInteger(10_000, 0, 1_000_000, 'Lines of history kept for each pane.'),
    })
    .prefault({}),

  notifications: z
    .strictObject({
      enabled: defineBoolean(true, 'Notify when an agent blocks or finishes.'),
      sound: defineBoolean(false, 'Play a sound with each notification.'),
      remind_after: defineInteger(
        300,
        0,
        86_400,
        'Seconds until an unanswered block notifies once more. 0 never reminds.',
      ),
      include_question: defineBoolean(true, 'Show what the agent is asking.'),
    })
    .prefault({}),

  agents: z
    .strictObject({
      may_answer_permissions: defineBoolean(false, "Let agents answer one another's permission dialogs."),
      continue_after_limit: defineBoolean(false, 'Prompt every limited agent to continue when its usage limit resets.'),
      read_status_line: defineBoolean(
        true,
        "Have the agents that covey starts report their status line's meters. Your own status line is still shown.",
      ),
    })
    .prefault({}),

  recovery: z
    .strictObject({
      resume_agents: defineBoolean(
        true,
        "After a reboot, resume each agent's conversation. Otherwise the command is offered.",
      ),
      keep_arguments: z
        .array(z.string())
        .default([])
        .describe('More programs whose arguments are saved, readable, and offered after a reboot.'),
      keep_variables: z
        .array(z.string())
        .default([])
        .describe('More exported variables whose values are saved, readable, for a reboot. `*` matches any text.'),
      keep_screens: defineBoolean(false, "Keep panes' text across a reboot, which leaves it readable on disk."),
    })
    .prefault({}),

  memory: z
    .strictObject({
      min_available_mb: defineInteger(
        256,
        0,
        MAX_MB,
        'Scripts cannot open panes while less memory is available. 0 disables the check.',
      ),
      session_budget_mb: defineInteger(
        0,
        0,
        MAX_MB,
        'Scripts cannot open panes once all panes together use this much. 0 is no limit.',
      ),
      agent_reserve_mb: defineInteger(
        200,
        0,
        MAX_MB,
        'An agent counts as using at least this much for its first 15 seconds.',
      ),
      workspace_budget_mb: defineInteger(0, 0, MAX_MB, 'The same limit for the panes of one workspace. 0 is no limit.'),
    })
    .prefault({}),

  worktrees: z
    .strictObject({
      folder: AbsolutePath.optional().meta({
        description: 'The parent directory of checkouts. Unset, it is in the state directory.',
        example: '~/worktrees',
      }),
      copy: z
        .array(z.string())
        .default([])
        .describe('Ignored files to copy into each new checkout, as gitignore patterns.'),
      checkpoints: z
        .int()
        .min(0)
        .max(1000)
        .default(50)
        .describe('The number of turns per checkout that can be undone. 0 records none.'),
    })
    .prefault({}),

  ui: z
    .strictObject({
      mouse: defineBoolean(true, 'Use the mouse to focus, resize, scroll and select.'),
      activity_marks: defineBoolean(true, 'Mark tabs and workspaces whose panes printed while off screen.'),
    })
    .prefault({}),

  status_row: z
    .strictObject({
      show: z
        .enum(['auto', 'always', 'never'])
        .default('auto')
        .describe('`auto` shows the bottom row from 30 rows up.'),
      left: StatusTemplate.optional().meta({
        description: 'Text in place of the key hints.',
        example: '{session} {directory}',
      }),
      right: StatusTemplate.optional().meta({ description: 'Text at the right end.', example: '{branch} {time}' }),
    })
    .prefault({}),

  sidebar: z
    .strictObject({
      shown: defineBoolean(true, 'Show the sidebar where the terminal is wide enough.'),
      width: defineInteger(28, 16, 80, 'The sidebar width in columns.'),
    })
    .prefault({}),

  theme: z
    .strictObject({
      mode: z.enum(['auto', 'dark', 'light']).default('auto').describe("`auto` follows the terminal's background."),
      accent: defineColour('The focused border, the active tab and keys in hints.', '#7aa2f7'),
      text: defineColour('Text outside panes.', '#c0caf5'),
      muted: defineColour('Secondary text.', '#787c99'),
      border: defineColour('Borders of panes without focus.', '#3b4261'),
      surface: defineColour('The background of bars and dialogs.', '#1f2335'),
      selection: defineColour('The background of what is selected.', '#33467c'),
      blocked: defineColour('An agent that needs an answer.', '#f7768e'),
      done: defineColour('An agent that has finished unseen.', '#9ece6a'),
      working: defineColour('A working agent.', '#e0af68'),
      idle: defineColour('An idle agent.', '#787c99'),
    })
    .prefault({}),

  keys: KeysSection.prefault({}),

  web: WebSection.prefault({}),

  push: PushChannels,

  hosts: z
    .array(Host)
    .max(64)
    .refine(
      (hosts) => new Set(['local', ...hosts.map(({ name }) => name)]).size > hosts.length,
      'each needs a name of its own, other than "local"',
    )
    .default([])
    .meta({
      description: 'Another machine whose agents appear in the sidebar and the inbox.',
      example: { name: 'build', ssh: 'me@build', via: 'docker exec -i build', session: 'default' },
    }),

  repository: z
    .array(Repository)
    .default([])
    .meta({
      description: "How one repository's new checkouts are set up, and its merges checked.",
      example: { path: '~/src/shop', copy: ['.env'], setup: ['npm', 'ci'], check: ['npm', 'test'] },
    }),

  profile: z
    .array(Profile)
    .refine(
      (profiles) => new Set(profiles.map(({ name }) => name.toLowerCase())).size === profiles.length,
      'two have the same name',
    )
    .default([])
    .meta({
      description: 'An identity with credentials of its own, for `workspace create --profile`.',
      example: { name: 'work', git_name: 'Your Name', git_email: 'you@example.com', ssh_key: '~/.ssh/work' },
    }),

  on_event: z
    .array(EventCommand)
    .default([])
    .meta({
      description: 'A command that the server runs on an event.',
      example: { event: 'pane.agent_status_changed', agent_status: 'blocked', command: ['say', 'An agent needs you'] },
    }),
});

export type Config = z.output<typeof ConfigSchema>;

export const DEFAULT_CONFIG: Config = ConfigSchema.parse({});

/** Throws `path:line: cause`. */
export const parseConfig = (path: string, text: string): Config => parseToml(path, text, ConfigSchema);
