/** Records where a workspace's variables came from, which decides how each is restored after a reboot. */

import { statSync } from 'node:fs';
import { defineAttachedState } from '../../base/observed.ts';
import { getErrorMessage } from '../../base/text.ts';
import { isHarmlessVariable, withSecretsUnset } from '../../core/secrets.ts';
import type { EnvPatch, Workspace } from '../../core/topology.ts';
import { readEnvFile } from '../../host/fs/env-file.ts';
import { isLoginScopedVariable } from '../../host/process/environment.ts';
import type { Settings } from './settings.ts';

export interface EnvSources {
  files?: string[];
  /** The variables whose values are never saved: those from `files`, and captured ones that are on no allowlist. */
  capturedNames?: string[];
}

export const getEnvSources = defineAttachedState<EnvSources>({});

export const listAllowedVariables = ({ catalog, config }: Settings): string[] => [
  ...catalog.manifests.flatMap(({ resume }) => resume?.variables ?? []),
  ...config.recovery.keep_variables,
];

export function getSavedWorkspaceEnv(workspace: Workspace): EnvPatch {
  const { capturedNames = [] } = getEnvSources(workspace);
  // After a reboot, variables such as DISPLAY come from the new login.
  const entries = Object.entries(withSecretsUnset(workspace.env, capturedNames));
  return Object.fromEntries(entries.filter(([name]) => !(capturedNames.includes(name) && isLoginScopedVariable(name))));
}

export const listUnlistedNames = (settings: Settings, env: EnvPatch): string[] => {
  const globs = listAllowedVariables(settings);
  return Object.entries(env).flatMap(([name, value]) =>
    value === null || isHarmlessVariable(name, value, globs) ? [] : name,
  );
};

/** Adds `capturedEnv`, which came from `files` if those are given, and then `explicitEnv`. */
export function addWorkspaceEnv(
  settings: Settings,
  workspace: Workspace,
  explicitEnv: EnvPatch,
  capturedEnv: EnvPatch,
  files: string[] | undefined,
): void {
  const sources = getEnvSources(workspace);
  const newNames = files ? Object.keys(capturedEnv) : listUnlistedNames(settings, capturedEnv);
  const names = new Set([...(sources.capturedNames ?? []), ...newNames]).difference(new Set(Object.keys(explicitEnv)));
  sources.capturedNames = names.size > 0 ? [...names] : undefined;
  if (files?.length) sources.files = [...(sources.files ?? []), ...files];
  workspace.env = { ...workspace.env, ...capturedEnv, ...explicitEnv };
}

/** Rejects a pipe or a device, which could block the server. */
export function readRegularEnvFile(path: string): Record<string, string> {
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error(`${path}: not a regular file`);
  return readEnvFile(path);
}

/** Reads the workspace's files again. Returns the error if one is unreadable, and then sets no variable from any. */
export function reloadEnvFiles(workspace: Workspace): string | undefined {
  const sources = getEnvSources(workspace);
  const { files, capturedNames = [] } = sources;
  if (!files) return undefined;
  try {
    // A partial result could have a value that the unreadable file overrides.
    const fileEnv: EnvPatch = Object.assign({}, ...files.map(readRegularEnvFile));
    const entries = Object.entries(fileEnv).filter(
      ([name]) => capturedNames.includes(name) || !(name in workspace.env),
    );
    sources.capturedNames = [...new Set([...capturedNames, ...entries.map(([name]) => name)])];
    workspace.env = { ...workspace.env, ...Object.fromEntries(entries) };
    return undefined;
  } catch (error) {
    return getErrorMessage(error);
  }
}
