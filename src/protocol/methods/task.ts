import * as z from 'zod';
import { Argv, Focus, launchParams, memoryParams, method, reply } from '../method.ts';
import { PaneInfo, WorktreeStatus } from '../records.ts';
import { BranchParams } from './landing.ts';
import { sourceParams } from './worktree.ts';

const MAX_ATTEMPTS = 8;

const ChangedFile = z.object({
  path: z.string(),
  added: z.int().optional().describe('Absent for a binary file.'),
  removed: z.int().optional(),
});

export const taskMethods = {
  'task.start': method({
    summary: 'Give a prompt to one or several agents, each on a new branch in a worktree of its own.',
    effect: 'write',
    opensPane: 'new-workspace',
    usesCallerCwd: true,
    params: z.object({
      prompt: z.string().describe('It is sent once the agent is ready, and waits through a trust dialog.'),
      agents: z.array(z.string()).min(1).max(MAX_ATTEMPTS).describe('A kind of agent. Each one makes an attempt.'),
      branch: z
        .string()
        .min(1)
        .optional()
        .describe('A new branch, to which several agents add their kind. Default: from the prompt.'),
      base: z
        .string()
        .min(1)
        .optional()
        .describe('The branch to start from and merge into. Default: the default branch.'),
      ...sourceParams,
      args: Argv.optional().describe('Arguments for every agent.'),
      env: launchParams.env,
      focus: Focus,
      ...memoryParams,
    }),
    result: reply('task_started', {
      base: z.string(),
      attempts: z.array(z.object({ branch: z.string(), agent: PaneInfo })),
    }),
    cli: { positional: ['prompt...'], trailing: 'args', flags: { agents: 'agent' }, startsServer: true },
  }),
  'task.compare': method({
    summary: "List the changes of each attempt at a branch's task.",
    effect: 'read',
    usesCallerCwd: true,
    params: BranchParams.extend({
      file: z.string().min(1).optional().describe("Show each attempt's diff of this file, from the repository's root."),
    }),
    result: reply('task_comparison', {
      attempts: z.array(
        z.object({
          branch: z.string(),
          path: z.string(),
          workspace_id: z.string().optional(),
          status: WorktreeStatus,
          files: z.array(ChangedFile),
          patch: z.string().optional(),
        }),
      ),
    }),
    cli: { positional: ['branch'] },
  }),
  'task.keep': method({
    summary: 'Keep one attempt. End the others, commit their work to their branches, and remove their checkouts.',
    effect: 'write',
    usesCallerCwd: true,
    params: BranchParams,
    result: reply('task_kept', {
      branch: z.string(),
      others: z.array(z.object({ branch: z.string(), removed: z.boolean(), reason: z.string().optional() })),
    }),
    cli: { positional: ['branch'] },
  }),
};
