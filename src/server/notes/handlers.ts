import { Emitter } from '../../base/emitter.ts';
import type { Observed } from '../../base/observed.ts';
import type { Dispose } from '../../base/scope.ts';
import { ApiError } from '../../protocol/errors.ts';
import { OK, type Peer } from '../rpc/context.ts';
import { findPane, findTab, findWorkspace } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { createWait, rejectOnTimeout, waitUntil } from '../session/waiting.ts';
import { getNotesState, type Note } from './feature.ts';

const MAX_NOTES = 10_000;
const MAX_NOTE_CHARACTERS = 4 * 1024 * 1024;
const MAX_LOCKS = 10_000;

type NoteOwnerParams = { workspace_id?: string; tab_id?: string; pane_id?: string };

const locks = new Map<string, { peer: Peer; release: Dispose }>();
const lockReleased = new Emitter();

function findOwner(context: FeatureContext, { workspace_id, tab_id, pane_id }: NoteOwnerParams): Observed<object> {
  if ([workspace_id, tab_id, pane_id].filter((id) => id !== undefined).length > 1) {
    throw new ApiError('invalid_params', 'give only one of workspace_id, tab_id and pane_id');
  }
  if (pane_id !== undefined) return findPane(context, pane_id).persisted;
  if (tab_id !== undefined) return findTab(context, tab_id).tab;
  return workspace_id === undefined ? context.session.persisted : findWorkspace(context, workspace_id);
}

function listNotes(owner: Observed<object>): Note[] {
  const { notes = [], durableNotes = [] } = getNotesState(owner);
  return [...notes, ...durableNotes];
}

const readNote = (context: FeatureContext, owner: NoteOwnerParams, key: string): string | undefined =>
  listNotes(findOwner(context, owner)).find((note) => note.key === key)?.value;

export const noteHandlers = {
  'note.set': ({ key, value, durable = false, ...ownerParams }, context) => {
    const owner = findOwner(context, ownerParams);
    if (durable && owner !== context.session.persisted)
      throw new ApiError('invalid_params', 'durable: only a note on the session can be durable');
    const state = getNotesState(owner);
    const notes = listNotes(owner).filter((note) => note.key !== key);
    if (value !== undefined) notes.push({ key, value });
    const characterCount = notes.reduce((sum, note) => sum + note.key.length + note.value.length, 0);
    if (notes.length > MAX_NOTES || characterCount > MAX_NOTE_CHARACTERS) {
      throw new ApiError(
        'too_many_notes',
        `one owner may have ${MAX_NOTES} notes of ${MAX_NOTE_CHARACTERS} characters in total`,
      );
    }
    const oldDurableKeys = new Set(state.durableNotes?.map((note) => note.key));
    const isDurable = (note: Note): boolean => (note.key === key ? durable : oldDurableKeys.has(note.key));
    state.notes = notes.filter((note) => !isDurable(note));
    if (durable || oldDurableKeys.has(key))
      state.durableNotes = notes.some(isDurable) ? notes.filter(isDurable) : undefined;
    context.session.changed.emit();
    return OK;
  },
  'note.get': ({ key, ...ownerParams }, context) => ({ type: 'note', value: readNote(context, ownerParams, key) }),
  'note.list': ({ prefix, ...ownerParams }, context) => ({
    type: 'note_list',
    notes: listNotes(findOwner(context, ownerParams)).filter(({ key }) => key.startsWith(prefix)),
  }),
  'note.wait': async ({ key, value, timeout_ms, ...ownerParams }, context) => {
    const { session, scope } = context;
    const hasChanged = (): boolean => readNote(context, ownerParams, key) !== value;
    if (!(await waitUntil(session.clock, scope, [session.changed], hasChanged, timeout_ms))) {
      throw new ApiError('timeout', `timed out waiting for the note ${key} to change`);
    }
    return { type: 'note', value: readNote(context, ownerParams, key) };
  },
  'lock.acquire': ({ name, timeout_ms }, { session, scope, peer }) =>
    createWait(scope, (waiter) => {
      if (locks.get(name)?.peer === peer) throw new ApiError('lock_held', `this connection already holds ${name}`);
      if (locks.size >= MAX_LOCKS) throw new ApiError('too_many_requests', `${MAX_LOCKS} locks are held`);
      const tryAcquireLock = (): void => {
        if (locks.has(name) || waiter.scope.disposed || peer.scope.disposed) return;
        const lockScope = peer.scope.createChild();
        locks.set(name, { peer, release: () => lockScope.dispose() });
        lockScope.add(() => {
          locks.delete(name);
          lockReleased.emit();
        });
        waiter.resolve(OK);
      };
      waiter.scope.add(lockReleased.on(tryAcquireLock));
      rejectOnTimeout(session.clock, waiter, timeout_ms, `the lock ${name}`);
      tryAcquireLock();
    }),
  'lock.release': ({ name }, { peer }) => {
    const lock = locks.get(name);
    if (lock?.peer !== peer) throw new ApiError('lock_not_held', `this connection does not hold ${name}`);
    lock.release();
    return OK;
  },
} satisfies FeatureHandlers;
