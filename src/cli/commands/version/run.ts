import { HERDR_VERSION, VERSION } from '../../../protocol/version.ts';
import type { Invocation } from '../../invocation.ts';

export async function run(invocation: Invocation): Promise<void> {
  const [name, version] = invocation.program.asHerdr ? ['herdr', HERDR_VERSION] : ['covey', VERSION];
  invocation.printTextOrJson(`${name} ${version}`, { name, version });
}
