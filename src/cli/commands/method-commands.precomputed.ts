/** Derives a command from each entry of the method table. Evaluated at build time, so that no invocation loads zod. */
import * as z from 'zod';
import type { Method } from '../../protocol/method.ts';
import { type MethodName, methods } from '../../protocol/methods.ts';
import type { Command, Option } from '../command.ts';

type Schema = z.core.JSONSchema.JSONSchema;

function schemaToOption(schema: Schema): Option {
  const { type, items, additionalProperties, anyOf } = schema;
  if (type === 'array') return { ...schemaToOption(items as Schema), list: true };
  if (type === 'boolean' || type === 'number' || type === 'integer') return { type };
  if (type === 'object' && additionalProperties && !schema.properties) return { type: 'pairs' };
  const acceptsString = [type, anyOf?.map((choice) => choice.type)].flat().includes('string');
  return acceptsString ? { choices: schema.enum as string[] | undefined } : { type: 'json' };
}

function buildMethodCommand(method: MethodName, { summary, params, cli }: Method): Command[] {
  if (cli === false) return [];
  const { command, flags, ...cliFields } = cli ?? {};
  const { properties = {}, required = [] } = z.toJSONSchema(params, { io: 'input' });
  const options = Object.entries(properties as Record<string, Schema>).map(([key, schema]): [string, Option] => {
    const defaultHelp = schema.default === undefined ? undefined : `Default: ${schema.default}.`;
    const help = [schema.description, defaultHelp].filter(Boolean).join(' ') || undefined;
    return [
      key,
      { ...schemaToOption(schema), required: required.includes(key) || undefined, flag: flags?.[key], help },
    ];
  });
  const name = command ?? method.replaceAll('.', ' ').replaceAll('_', '-');
  return [{ name, summary, method, ...cliFields, options: Object.fromEntries(options) }];
}

export const methodCommands: Command[] = Object.entries(methods).flatMap(([name, entry]) =>
  buildMethodCommand(name as MethodName, entry),
);
