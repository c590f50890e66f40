/** One stored key of a pane, tab, workspace or session, independent of the other keys of its record. */

import type { Observed } from '../../base/observed.ts';
import { type AnySchema, type ReportProblem, reportUnknownKeys, type Schema } from '../../base/schema.ts';
import { getErrorMessage } from '../../base/text.ts';

/**
 * - `reboot`: also written to an unencrypted file, so it must never contain a secret or a pane's text.
 * - `crash`: encrypted with a key that is lost when the panes end.
 */
export type Lifetime = 'reboot' | 'crash';

export interface PersistedField<Owner> {
  lifetime: Lifetime;
  key: string;
  schema: AnySchema;
  /** The owner cannot be restored without this field. */
  isRequired?: boolean;
  save: (owner: Owner) => unknown;
  /** Not called for a value that is absent or invalid. */
  load: (owner: Owner, value: never) => void;
}

export interface FieldFactory<Owner, State> {
  /** `save` receives only the observed state, so whatever it reads is saved when it changes. */
  defineField<Value>(
    lifetime: Lifetime,
    key: string,
    schema: Schema<Value>,
    save: (state: State) => NoInfer<Value>,
    load: (owner: Owner, value: Exclude<Value, undefined>) => void,
  ): PersistedField<Owner>;
  /** For a value that is one property of the state. */
  defineProperty<Property extends keyof State>(
    lifetime: Lifetime,
    key: string,
    schema: Schema<State[Property]>,
    property: Property,
  ): PersistedField<Owner>;
}

export const createFieldFactory = <Owner, State>(
  getState: (owner: Owner) => Observed<State>,
): FieldFactory<Owner, State> => ({
  defineField: (lifetime, key, schema, save, load) => ({
    lifetime,
    key,
    schema,
    save: (owner) => save(getState(owner)),
    load,
  }),
  defineProperty: (lifetime, key, schema, property) => ({
    lifetime,
    key,
    schema,
    save: (owner) => getState(owner)[property],
    load: (owner, value) => {
      getState(owner)[property] = value;
    },
  }),
});

export const markRequired = <Owner>(field: PersistedField<Owner>): PersistedField<Owner> => ({
  ...field,
  isRequired: true,
});

export function saveFields<Owner>(
  fields: PersistedField<Owner>[],
  lifetime: Lifetime,
  owner: Owner,
): Record<string, unknown> {
  const stored: Record<string, unknown> = {};
  for (const field of fields) {
    const encoded = field.lifetime === lifetime ? field.schema.encode(field.save(owner) as never) : undefined;
    if (encoded !== undefined) stored[field.key] = encoded;
  }
  return stored;
}

/** Reports each field that cannot be loaded and still loads the others. Returns false if a required field failed. */
export function loadFields<Owner>(
  allFields: PersistedField<Owner>[],
  lifetime: Lifetime,
  owner: Owner,
  stored: Record<string, unknown>,
  path: string,
  report: ReportProblem,
): boolean {
  const fields = allFields.filter((field) => field.lifetime === lifetime);
  let isUsable = true;
  for (const { key, schema, load, isRequired } of fields) {
    try {
      const value = schema.decode(stored[key], `${path}.${key}`, report);
      if (value !== undefined) load(owner, value as never);
    } catch (error) {
      report(getErrorMessage(error));
      if (isRequired) isUsable = false;
    }
  }
  const knownKeys = fields.map(({ key }) => key);
  reportUnknownKeys(stored, knownKeys, path, report);
  return isUsable;
}
