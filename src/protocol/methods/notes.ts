import * as z from 'zod';
import { method, Ok, PaneRef, reply, TabRef, TimeoutMs, WorkspaceRef } from '../method.ts';

const OwnerParams = z.object({
  workspace_id: WorkspaceRef.optional(),
  tab_id: TabRef.optional(),
  pane_id: PaneRef.optional(),
});
const Key = z.string().min(1).max(1000);
const NoteReply = reply('note', { value: z.string().optional() });
const LockParams = z.object({ name: Key });

export const noteMethods = {
  'note.set': method({
    summary: 'Store a text on a pane, tab or workspace, or else on the session. It survives a crash, but not a reboot.',
    effect: 'write',
    params: OwnerParams.extend({
      key: Key,
      value: z.string().optional().describe('Omit it to delete the note.'),
      durable: z
        .boolean()
        .optional()
        .describe('Also keep a session note across a reboot, in a readable file. Never use it for a secret.'),
    }),
    result: Ok,
    cli: { positional: ['key', 'value'], prints: 'nothing' },
  }),
  'note.get': method({
    summary: 'Read a note.',
    effect: 'read',
    params: OwnerParams.extend({ key: Key }),
    result: NoteReply,
    cli: { positional: ['key'] },
  }),
  'note.list': method({
    summary: 'List the notes of a pane, tab or workspace, or else of the session.',
    effect: 'read',
    params: OwnerParams.extend({ prefix: z.string().default('').describe('Only keys that start with this.') }),
    result: reply('note_list', { notes: z.array(z.object({ key: z.string(), value: z.string() })) }),
    cli: { positional: ['prefix'] },
  }),
  'note.wait': method({
    summary: 'Wait until a note differs from a value.',
    effect: 'read',
    longRunning: true,
    params: OwnerParams.extend({
      key: Key,
      value: z.string().optional().describe('Omit it to wait until the note exists.'),
      timeout_ms: TimeoutMs,
    }),
    result: NoteReply,
    cli: { positional: ['key', 'value'] },
  }),
  'lock.acquire': method({
    summary: 'Wait for a named lock, and hold it until `lock.release` or the end of this `hello` connection.',
    effect: 'read',
    params: LockParams.extend({ timeout_ms: TimeoutMs }),
    result: Ok,
    cli: false,
  }),
  'lock.release': method({
    summary: 'Release a lock that this connection holds.',
    effect: 'read',
    params: LockParams,
    result: Ok,
    cli: false,
  }),
};
