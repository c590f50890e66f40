import * as z from 'zod';
import { Argv, method, Ok, PaneRef, WorkspaceRef } from '../method.ts';

const MAX_KEYS = 500;

export const workspaceKeyMethods = {
  'workspace.bind_keys': method({
    summary:
      "Replace the key bindings that run programs while a workspace is in view. They override the user's bindings, except detach.",
    effect: 'write',
    params: z.object({
      workspace_id: WorkspaceRef,
      keys: z
        .record(z.string(), Argv.min(1))
        .refine((keys) => Object.keys(keys).length <= MAX_KEYS, `may hold ${MAX_KEYS} keys at most`)
        .describe('Commands by key, such as prefix+y or alt+enter.'),
    }),
    result: Ok,
    cli: false,
  }),
  'workspace.run_command': method({
    summary:
      "Start a shell command without a terminal, in a pane's directory, with its workspace's variables and profile.",
    effect: 'write',
    params: z.object({
      pane_id: PaneRef,
      command: z.string().describe('A command line for /bin/sh. A failure is shown as an alert.'),
      env: z.record(z.string(), z.string()).default({}).describe('Additional variables.'),
    }),
    result: Ok,
    cli: false,
  }),
  'workspace.run_key': method({
    summary: "Run the program bound to one of a workspace's `keys`, as if from a pane.",
    effect: 'write',
    params: z.object({ pane_id: PaneRef, key: z.string() }),
    result: Ok,
    cli: false,
  }),
};
