import { linkSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** Does what the package's install script would. Both paths are relative to node_modules. */
export function replaceStubWithBinary(installDirectory: string, stubPath: string, binaryPath: string): void {
  const stub = join(installDirectory, 'node_modules', stubPath);
  rmSync(stub);
  linkSync(join(installDirectory, 'node_modules', binaryPath), stub);
}

/** For an agent that does not run on the lab's Node: returns a PATH that starts with `runtimePackage`'s executables. */
export const buildRuntimePath = (installDirectory: string, runtimePackage: string): string =>
  `${join(installDirectory, 'node_modules', runtimePackage, 'bin')}:${process.env.PATH}`;
