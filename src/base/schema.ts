/**
 * Schemas of stored JSON. Each encodes an in-memory value to its stored form and validates it when decoding. Stored
 * keys and enumeration values are string literals, so renaming an identifier cannot change them.
 */

/** Receives each recoverable decoding error. The message names a path and never quotes a stored value. */
export type ReportProblem = (problem: string) => void;

export interface Schema<Value> {
  encode: (value: Value) => unknown;
  /** Throws if `stored` is invalid. `path` locates it in messages. */
  decode: (stored: unknown, path: string, report: ReportProblem) => Value;
  /** Set only for an object schema. */
  fields?: [storedKey: string, schema: AnySchema][];
  /** The schemas that a container or a union consists of. */
  members?: AnySchema[];
}

export interface AnySchema extends Omit<Schema<unknown>, 'encode'> {
  encode: (value: never) => unknown;
}

/** Keyed by in-memory property. Every property must be listed, so a new or renamed one fails to compile. */
export type Fields<Live> = { [Property in keyof Required<Live>]: [storedKey: string, schema: Schema<Live[Property]>] };

/** The fields of one member of a tagged union, excluding its tag. */
export type VariantFields<Live, Tag extends keyof Live, Value> = Fields<Omit<Variant<Live, Tag, Value>, Tag>>;
type Variant<Live, Tag extends keyof Live, Value> = Live extends unknown
  ? Value extends Live[Tag]
    ? Live
    : never
  : never;

type StoredObject = Record<string, unknown>;

export function throwProblem(problem: string): never {
  throw new Error(problem);
}

function throwInvalid(stored: unknown, path: string, expected: string): never {
  return throwProblem(`${path}: ${stored === undefined ? 'is missing' : `expected ${expected}`}`);
}

const identity = <Value>(value: Value): Value => value;

/** A container whose items need no encoding is not copied, which keeps frequent saves cheap. */
const createContainerEncoder = <Value>(item: AnySchema, encode: Schema<Value>['encode']): Schema<Value>['encode'] =>
  item.encode === identity ? identity : encode;

function primitive<Value>(expected: string, isValid: (stored: unknown) => boolean): Schema<Value> {
  return {
    encode: identity,
    decode: (stored, path) => (isValid(stored) ? (stored as Value) : throwInvalid(stored, path, expected)),
  };
}

export const string = primitive<string>('a string', (stored) => typeof stored === 'string');
export const number = primitive<number>('a number', (stored) => typeof stored === 'number');
export const boolean = primitive<boolean>('a boolean', (stored) => typeof stored === 'boolean');
/** Passes the value through unchanged, for JSON whose format is defined elsewhere. */
export const opaque = primitive<unknown>('any value', () => true);
export const opaqueArray = primitive<unknown[]>('an array', Array.isArray);
export const opaqueObject = primitive<StoredObject>(
  'an object',
  (stored) => typeof stored === 'object' && stored !== null && !Array.isArray(stored),
);

export const literal = <const Value extends boolean>(value: Value): Schema<Value> =>
  primitive(String(value), (stored) => stored === value);

/** List this field first, so that a version mismatch is reported before any invalid key. */
export function version(expected: number): Schema<number> {
  return {
    encode: () => expected,
    decode(stored, path, report) {
      const storedVersion = number.decode(stored, path, report);
      if (storedVersion === expected) return storedVersion;
      const originSuffix = storedVersion > expected ? ', from a newer covey' : '';
      return throwProblem(
        `${path}: found version ${storedVersion}${originSuffix}; this covey reads version ${expected}`,
      );
    },
  };
}

/** `storedValues` is keyed by in-memory value. */
export function enumeration<Live extends string>(storedValues: Record<Live, string>): Schema<Live> {
  const liveValues = new Map<unknown, string>(Object.entries(storedValues).map(([live, stored]) => [stored, live]));
  return {
    encode: (value) => storedValues[value],
    decode: (stored, path) =>
      (liveValues.get(stored) as Live) ?? throwInvalid(stored, path, `one of ${[...liveValues.keys()].join(', ')}`),
  };
}

function allowEmpty<Value, Empty>(schema: Schema<Value>, empty: Empty): Schema<Value | Empty> {
  return {
    members: [schema],
    encode: createContainerEncoder(schema, (value) => (value === empty ? empty : schema.encode(value as Value))),
    decode: (stored, path, report) => (stored === empty ? empty : schema.decode(stored, path, report)),
  };
}

export const optional = <Value>(schema: Schema<Value>): Schema<Value | undefined> => allowEmpty(schema, undefined);
export const nullable = <Value>(schema: Schema<Value>): Schema<Value | null> => allowEmpty(schema, null);

/** An invalid value is reported and decoded as `fallback`. */
export function withFallback<Value>(schema: Schema<Value>, fallback: NoInfer<Value>): Schema<Value> {
  return {
    members: [schema],
    encode: schema.encode,
    decode(stored, path, report) {
      try {
        return schema.decode(stored, path, report);
      } catch (error) {
        report((error as Error).message);
        return fallback;
      }
    },
  };
}

export function transform<Stored, Live>(
  schema: Schema<Stored>,
  toLive: (stored: Stored) => Live,
  toStored: (live: Live) => Stored,
): Schema<Live> {
  return {
    members: [schema],
    encode: (value) => schema.encode(toStored(value)),
    decode: (stored, path, report) => toLive(schema.decode(stored, path, report)),
  };
}

export function array<Value>(item: Schema<Value>): Schema<Value[]> {
  return {
    members: [item],
    encode: createContainerEncoder(item, (values) => values.map((value) => item.encode(value))),
    decode: (stored, path, report) =>
      opaqueArray.decode(stored, path, report).map((value, index) => item.decode(value, `${path}[${index}]`, report)),
  };
}

/** For an array that is frozen once loaded. */
export function readonlyArray<Value>(item: Schema<Value>): Schema<readonly Value[]> {
  const schema = array(item);
  return { ...schema, encode: schema.encode as Schema<readonly Value[]>['encode'] };
}

export function pair<First, Second>(first: Schema<First>, second: Schema<Second>): Schema<[First, Second]> {
  return {
    members: [first, second],
    encode: (values) => [first.encode(values[0]), second.encode(values[1])],
    decode: (stored, path, report) =>
      Array.isArray(stored) && stored.length === 2
        ? [first.decode(stored[0], `${path}[0]`, report), second.decode(stored[1], `${path}[1]`, report)]
        : throwInvalid(stored, path, 'an array of two items'),
  };
}

/** An object whose keys are data, such as ids or variable names. */
export function dictionary<Value>(item: Schema<Value>): Schema<Record<string, Value>> {
  return {
    members: [item],
    encode: createContainerEncoder(item, (values) =>
      Object.fromEntries(Object.entries(values).map(([key, value]) => [key, item.encode(value)])),
    ),
    decode(stored, path, report) {
      const entries = Object.entries(opaqueObject.decode(stored, path, report));
      return Object.fromEntries(entries.map(([key, value]) => [key, item.decode(value, `${path}.${key}`, report)]));
    },
  };
}

export function reportUnknownKeys(stored: object, knownKeys: string[], path: string, report: ReportProblem): void {
  for (const key of Object.keys(stored)) if (!knownKeys.includes(key)) report(`${path}.${key}: unknown key`);
}

export function object<Live>(fields: Fields<NoInfer<Live>>): Schema<Live> {
  const entries = Object.entries(fields) as [string, [string, Schema<unknown>]][];
  const mappings = entries.map(([property, [key, schema]]) => ({ property, key, schema }));
  const storedKeys = mappings.map(({ key }) => key);
  return {
    fields: entries.map(([, field]) => field),
    encode(live) {
      const stored: StoredObject = {};
      for (const { property, key, schema } of mappings) {
        const encoded = schema.encode((live as StoredObject)[property]);
        if (encoded !== undefined) stored[key] = encoded;
      }
      return stored;
    },
    decode(value, path, report) {
      const stored = opaqueObject.decode(value, path, report);
      const live: StoredObject = {};
      for (const { property, key, schema } of mappings) {
        const decoded = schema.decode(stored[key], `${path}.${key}`, report);
        if (decoded !== undefined) live[property] = decoded;
      }
      reportUnknownKeys(stored, storedKeys, path, report);
      return live as Live;
    },
  };
}

/** An untagged union. Decoding tries `first` and falls back to `second`. */
export function either<First, Second>(
  isFirst: (value: NoInfer<First | Second>) => value is NoInfer<First>,
  first: Schema<First>,
  second: Schema<Second>,
): Schema<First | Second> {
  return {
    members: [first, second],
    encode: (value) => (isFirst(value) ? first.encode(value) : second.encode(value)),
    decode(stored, path, report) {
      try {
        return first.decode(stored, path, report);
      } catch {
        return second.decode(stored, path, report);
      }
    },
  };
}

/**
 * A union of objects discriminated by the in-memory property `tag`, stored as `tagKey`. `variants` is keyed by
 * in-memory tag. A variant's fields that are in `leadingFields` are written before the tag.
 */
export function tagged<Live extends Record<Tag, string>, Tag extends keyof Live>(
  leadingFields: Partial<Fields<Pick<Live, keyof Live>>>,
  tag: Tag,
  tagKey: string,
  variants: { [Value in Live[Tag]]: [storedTag: string, fields: VariantFields<Live, Tag, Value>] },
): Schema<Live> {
  const entries = Object.entries(variants) as [string, [string, object]][];
  const tags = enumeration(Object.fromEntries(entries.map(([liveTag, [storedTag]]) => [liveTag, storedTag])));
  const schemas = new Map(
    entries.map(([liveTag, [, fields]]) => [
      liveTag,
      object<Live>({ ...leadingFields, [tag]: [tagKey, tags], ...fields } as never),
    ]),
  );
  const getVariant = (liveTag: string): Schema<Live> => schemas.get(liveTag) as Schema<Live>;
  return {
    members: [...schemas.values()],
    encode: (value) => getVariant(value[tag]).encode(value),
    decode(stored, path, report) {
      const liveTag = tags.decode(opaqueObject.decode(stored, path, report)[tagKey], `${path}.${tagKey}`, report);
      return getVariant(liveTag).decode(stored, path, report);
    },
  };
}

/** For a recursive schema. */
export const lazy = <Value>(getSchema: () => Schema<Value>): Schema<Value> => ({
  encode: (value) => getSchema().encode(value),
  decode: (stored, path, report) => getSchema().decode(stored, path, report),
});

export const strings = array(string);
export const numbers = array(number);
export const optionalString = optional(string);
export const optionalNumber = optional(number);
export const optionalBoolean = optional(boolean);

export const stringifyJson = <Value>(schema: Schema<Value>, value: NoInfer<Value>, indent?: number): string =>
  JSON.stringify(schema.encode(value), null, indent);

/** `source` prefixes each error message. Without `report`, an unknown key throws like an invalid value. */
export function parseJson<Value>(
  schema: Schema<Value>,
  json: string,
  source: string,
  report: ReportProblem = throwProblem,
): Value {
  let stored: unknown;
  try {
    stored = JSON.parse(json);
  } catch {
    throwProblem(`${source}: invalid JSON`);
  }
  return schema.decode(stored, `${source}: $`, report);
}
