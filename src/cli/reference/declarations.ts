/** Generates the type declarations of the package's client as one file that needs neither zod nor Node's types. */
import { describeApi, formatType } from './schema.ts';

const CLIENT_DECLARATIONS = `export type MethodName = keyof Methods;
export type Params<Name extends MethodName> = Methods[Name]['params'];
export type Result<Name extends MethodName> = Methods[Name]['result'];

export interface EventLine {
  event: string;
  seq?: number;
  data: Record<string, unknown>;
}

/** The error with which a failed call rejects. */
export interface ApiError extends Error {
  name: 'ApiError';
  code: string;
  hint?: string;
}

export interface Client {
  call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>>;
  /** The lines that follow \`events.subscribe\`. \`on\` returns a function that removes the listener. */
  readonly events: { on(listener: (line: EventLine) => void): () => void };
  readonly closed: { on(listener: () => void): () => void };
  close(): void;
}

export interface ConnectOptions extends Params<'hello'> {
  session?: string;
  socket?: string;
  /** Start a server if there is none. */
  start?: boolean;
}

/** Chooses a server as the command line does. */
export function connect(options?: ConnectOptions): Promise<Client>;
`;

export function renderDeclarations(): string {
  const { methods, records } = describeApi();
  const entries = methods.flatMap(({ name, summary, params, result }) => [
    `  /** ${summary} */`,
    `  '${name}': {`,
    `    params: ${formatType(params)};`,
    `    result: ${formatType(result)};`,
    '  };',
  ]);
  return [
    '// Written by `npm run docs` from the method table.',
    ...records.map(([name, schema]) => `export type ${name} = ${formatType(schema)};`),
    `export interface Methods {\n${entries.join('\n')}\n}`,
    CLIENT_DECLARATIONS,
  ].join('\n\n');
}
