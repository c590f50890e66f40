/** Converts the method table to JSON Schema, and JSON Schema to TypeScript type expressions. */
import * as z from 'zod';
import type { Method } from '../../protocol/method.ts';
import { LayoutNode } from '../../protocol/methods/layout.ts';
import { methods } from '../../protocol/methods.ts';
import * as records from '../../protocol/records.ts';
import { HERDR_PROTOCOL } from '../../protocol/version.ts';

export type Schema = z.core.JSONSchema.JSONSchema;

// A schema registered with an id is emitted once and referenced by name.
for (const [id, schema] of Object.entries<z.ZodType>({ ...records, LayoutNode })) z.globalRegistry.add(schema, { id });

const methodEntries: [string, Method][] = Object.entries(methods);

export function buildWireSchema(): object {
  const id = z.string();
  const requests = methodEntries.map(([name, { summary, params }]) =>
    z.object({ id, method: z.literal(name), params, caller: z.string().optional() }).describe(summary),
  );

  const schemas = {
    request: z.union(requests),
    success_response: z.object({ id, result: z.union([...new Set(methodEntries.map(([, { result }]) => result))]) }),
    error_response: z.object({
      id,
      error: z.object({ code: z.string(), message: z.string(), hint: z.string().optional() }),
    }),
    event: z.object({ event: z.string(), seq: z.int().optional(), data: z.looseObject({}) }),
  };
  const converted = Object.entries(schemas).map(([name, schema]) => [name, z.toJSONSchema(schema, { io: 'input' })]);
  return { title: 'covey API', schema_version: 1, protocol: HERDR_PROTOCOL, schemas: Object.fromEntries(converted) };
}

export interface DescribedApi {
  methods: (Pick<Method, 'summary' | 'effect' | 'tool'> & { name: string; params: Schema; result: Schema })[];
  records: [name: string, schema: Schema][];
}

export function describeApi(): DescribedApi {
  const namedSchemas: Record<string, Schema> = {};
  const convertSchema = (schema: z.ZodType, io: 'input' | 'output'): Schema => {
    const { $defs, ...converted } = z.toJSONSchema(schema, { io });
    Object.assign(namedSchemas, $defs);
    return converted;
  };
  return {
    methods: methodEntries.map(([name, entry]) => ({
      ...entry,
      name,
      params: convertSchema(entry.params, 'input'),
      result: convertSchema(entry.result, 'output'),
    })),
    records: Object.entries(namedSchemas).sort(([a], [b]) => (a < b ? -1 : 1)),
  };
}

export interface Field {
  /** Ends with `?` if the field is optional. */
  name: string;
  type: string;
  help: string;
}

export function listFields({ properties = {}, required = [] }: Schema): Field[] {
  return Object.entries(properties as Record<string, Schema>).map(([key, field]) => ({
    name: required.includes(key) ? key : `${key}?`,
    type: formatType(field),
    help: [field.description, field.default !== undefined && `Default: ${field.default}.`].filter(Boolean).join(' '),
  }));
}

export function formatType(schema: Schema): string {
  const { $ref, type, items, additionalProperties } = schema;
  const alternatives = schema.anyOf ?? schema.oneOf;
  const literals = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if ($ref) return $ref.slice($ref.lastIndexOf('/') + 1);
  if (alternatives) return alternatives.map(formatType).join(' | ');
  if (literals) return literals.map((literal) => JSON.stringify(literal)).join(' | ');
  if (Array.isArray(type)) return type.map((memberType) => formatType({ ...schema, type: memberType })).join(' | ');
  if (type === 'array') {
    const itemType = formatType((items || {}) as Schema);
    return itemType.includes(' | ') ? `(${itemType})[]` : `${itemType}[]`;
  }
  if (type !== 'object') return type === 'integer' ? 'number' : (type ?? 'unknown');
  const fields = listFields(schema).map((field) => `${field.name}: ${field.type}`);
  if (fields.length > 0) return `{ ${fields.join('; ')} }`;
  return `Record<string, ${additionalProperties ? formatType(additionalProperties as Schema) : 'never'}>`;
}
