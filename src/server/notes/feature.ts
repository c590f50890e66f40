import { defineAttachedState, type Observed } from '../../base/observed.ts';
import * as s from '../../base/schema.ts';
import type { Tab, Workspace } from '../../core/topology.ts';
import type { Pane } from '../pane/pane.ts';
import { createFieldFactory, type PersistedField } from '../persistence/fields.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';

export interface Note {
  key: string;
  value: string;
}

/** The notes that clients have stored on a pane, tab, workspace or session. `notes` may contain secrets. */
export const getNotesState = defineAttachedState<{ notes?: Note[]; durableNotes?: Note[] }>({});

const NotesSchema = s.optional(s.array(s.object<Note>({ key: ['key', s.string], value: ['value', s.string] })));

const defineNotesField = <Owner>(getObserved: (owner: Owner) => Observed<object>): PersistedField<Owner> =>
  createFieldFactory((owner: Owner) => getNotesState(getObserved(owner))).defineProperty(
    'crash',
    'notes',
    NotesSchema,
    'notes',
  );

// Notes do not survive a reboot, but version 1 also has the key in the readable record, with an empty list.
const EMPTY_NOTES_FIELD: PersistedField<unknown> = {
  lifetime: 'reboot',
  key: 'notes',
  schema: NotesSchema,
  save: () => [],
  load: () => {},
};

export const notesFeature: Feature = {
  fields: {
    pane: [defineNotesField((pane: Pane) => pane.persisted)],
    tab: [EMPTY_NOTES_FIELD, defineNotesField((tab: Tab) => tab)],
    workspace: [EMPTY_NOTES_FIELD, defineNotesField((workspace: Workspace) => workspace)],
    session: [
      defineNotesField((session: Session) => session.persisted),
      createFieldFactory((session: Session) => getNotesState(session.persisted)).defineProperty(
        'reboot',
        'durableNotes',
        NotesSchema,
        'durableNotes',
      ),
    ],
  },
};
