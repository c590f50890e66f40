import type { ServerChoice } from '../host/session/server-choice.ts';
import type { MethodName, Params, Result } from '../protocol/methods.ts';

export type Call = <Name extends MethodName>(method: Name, params: Params<Name>) => Promise<Result<Name>>;

/** One `covey queue` command, as parsed by the CLI. */
export interface Request<Values = object> {
  values: Values & { file?: string };
  json: boolean;
  launcher: string;
  server: ServerChoice;
  /** Calls a method, and retries if the server crashes. */
  call: Call;
}
