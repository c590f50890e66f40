import { ApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';

export async function run({ command }: Invocation): Promise<void> {
  throw new ApiError('feature_disabled', `\`${command.name}\` belongs to Herdr's own interface or installer`);
}
