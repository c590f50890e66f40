import { resolve } from 'node:path';
import { clientPolicies } from '../protocol/client-policies.precomputed.ts';
import type { MethodName } from '../protocol/methods.ts';

type Fields = Record<string, unknown>;

function withAbsolutePaths(fields: Fields): Fields {
  const resolved = Object.entries(fields).map(([key, value]) => {
    if ((key === 'cwd' || key === 'path') && typeof value === 'string') return [key, resolve(value)];
    const isLayoutNode = ['root', 'first', 'second'].includes(key) && typeof value === 'object' && value !== null;
    return [key, isLayoutNode ? withAbsolutePaths(value as Fields) : value];
  });
  return Object.fromEntries(resolved);
}

/** Adds values that only the calling process has: its working directory, its profile, and the PATH used to find agents. */
export function withCallerDefaults(method: MethodName, explicitParams: object): Fields {
  const params = withAbsolutePaths(explicitParams as Fields);
  const hasTarget = params.workspace_id || params.tab_id || params.pane_id;
  if (clientPolicies[method]?.usesCallerCwd && !hasTarget) params.cwd ??= process.cwd();
  // The server cannot identify a caller in a popup or in another session.
  if (method === 'workspace.create' && process.env.COVEY_PROFILE) params.profile ??= process.env.COVEY_PROFILE;
  if (method !== 'agent.start' && method !== 'task.start') return params;
  if (params.kind) params.wait ??= true;
  if (params.pane_id) return params;
  return { ...params, env: { PATH: process.env.PATH, ...(params.env as object) } };
}
