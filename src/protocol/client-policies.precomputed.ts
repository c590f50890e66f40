/** Evaluated by the build, so that a client reads the method table's policies without loading zod. */
import type { ClientPolicy, Method } from './method.ts';
import { type MethodName, methods } from './methods.ts';

export const clientPolicies: Partial<Record<MethodName, ClientPolicy>> = Object.fromEntries(
  Object.entries<Method>(methods).flatMap(([name, { longRunning, restartsTimeout, usesCallerCwd }]) =>
    longRunning || restartsTimeout || usesCallerCwd ? [[name, { longRunning, restartsTimeout, usesCallerCwd }]] : [],
  ),
);
