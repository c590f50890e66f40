import { resolve } from 'node:path';
import { getErrorMessage } from '../../../base/text.ts';
import { readEnvFiles } from '../../../host/fs/env-file.ts';
import type { Params } from '../../../protocol/methods.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';

/** The client reads the files, because a path such as /dev/stdin has another meaning in the server. */
export function buildEnvFileParams(paths: string[]): Pick<Params<'workspace.create'>, 'env_files' | 'captured_env'> {
  try {
    const env_files = paths.map((path) => resolve(path)).filter((path) => !/^\/(dev\/(stdin$|fd\/)|proc\/)/.test(path));
    return { captured_env: readEnvFiles(paths), env_files };
  } catch (error) {
    throw createUsageError(getErrorMessage(error));
  }
}

/** `workspace create --env-file`. */
export async function run(invocation: Invocation<Params<'workspace.create'> & { env_file: string[] }>): Promise<void> {
  const { env_file, ...params } = invocation.values;
  await invocation.printResult(
    await invocation.call('workspace.create', { ...params, ...buildEnvFileParams(env_file) }),
  );
}
