/** Records which dialog each caller was last shown, because a CLI process cannot keep that state. */

import * as s from '../../base/schema.ts';
import type { Sender } from '../pane/input.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createFieldFactory } from '../persistence/fields.ts';

const MAX_READERS = 100;

/** Keyed by calling pane. Scripts outside any pane count as one reader. */
const getState = definePaneState<{ readers: readonly [caller: string | undefined, dialogId: string][] }>({
  readers: [],
});

/** A caller outside any pane is stored as null. */
const CallerSchema = s.transform(
  s.nullable(s.string),
  (caller) => caller ?? undefined,
  (caller) => caller ?? null,
);

export const DIALOGS_READ_FIELD = createFieldFactory(getState).defineProperty(
  'crash',
  'dialogsRead',
  s.readonlyArray(s.pair(CallerSchema, s.string)),
  'readers',
);

/** A listing (`isListing`), which a status bar may poll, does not replace a dialog that was read explicitly. */
export function recordDialogRead(pane: Pane, { origin, caller }: Sender, isListing = false): void {
  const { dialog } = pane.status.detectedStatus;
  if (!dialog || origin === 'person') return;
  const state = getState(pane);
  const readers = new Map(state.readers);
  if ((isListing && readers.has(caller)) || readers.get(caller) === dialog.id) return;
  state.readers = [...readers.set(caller, dialog.id)].slice(-MAX_READERS);
}

export function takeDialogRead(pane: Pane, { origin, caller }: Sender): string | undefined {
  if (origin === 'person') return undefined;
  const state = getState(pane);
  const id = new Map(state.readers).get(caller);
  state.readers = state.readers.filter(([reader]) => reader !== caller);
  return id;
}
