import type { Manifest } from './manifest.ts';

/** Matches the names of the variables that these agents set in their child processes. */
export function compileChildVariables(manifests: readonly Pick<Manifest, 'child_variables'>[]): RegExp {
  const globs = manifests.flatMap(({ child_variables = [] }) => child_variables);
  return new RegExp(`^(${globs.join('|').replaceAll('*', '.*')})$`);
}
