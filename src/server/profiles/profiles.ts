import { join } from 'node:path';
import { defineAttachedState } from '../../base/observed.ts';
import * as s from '../../base/schema.ts';
import type { EnvPatch, Workspace } from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Program } from '../pane/pane.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';
import { buildAllowlistPattern } from './allowlist.ts';
import { buildProfileVariables, getLauncherDirectory, getProfileDirectory, type Profile } from './profile-directory.ts';
import { withVariableReset } from './shell-startup.ts';

export const getProfileState = defineAttachedState<{ profile?: string }>({});

export const profilesFeature: Feature = {
  fields: {
    workspace: [createFieldFactory(getProfileState).defineProperty('reboot', 'profile', s.optionalString, 'profile')],
  },
  describeWorkspace: (workspace) => ({ profile: getProfileState(workspace).profile }),
  inheritWorkspace(workspace, parent) {
    getProfileState(workspace).profile = getProfileState(parent).profile;
  },
};

export function checkProfile({ settings }: Session, profile: string | undefined): void {
  const names = settings.config.profile.map(({ name }) => name);
  if (profile === undefined || names.includes(profile)) return;
  const hint = names.length > 0 ? `available profiles: ${names.join(', ')}` : 'add a [[profile]] block to the settings';
  throw new ApiError('profile_not_found', `no profile "${profile}"`, hint);
}

/**
 * A profile that was removed from the config still uses its directory, so its panes never fall back to the user's
 * credentials.
 */
export function findProfile({ settings }: Session, workspace: Workspace): Profile | undefined {
  const { profile } = getProfileState(workspace);
  if (profile === undefined) return undefined;
  return settings.config.profile.find(({ name }) => name === profile) ?? { name: profile };
}

/** `startupEnv` comes from the shell's start-up files, so a profile takes only its allowlisted variables. */
export function buildWorkspaceEnv(session: Session, workspace: Workspace, startupEnv: EnvPatch = {}): EnvPatch {
  // The start-up files have extended the workspace's PATH.
  const env: EnvPatch = { ...workspace.env, ...(startupEnv.PATH && { PATH: startupEnv.PATH }) };
  const profile = findProfile(session, workspace);
  if (!profile) return { ...startupEnv, ...env };
  const allowlist = buildAllowlistPattern(profile.allow_env);
  const unlistedNames = Object.keys(process.env).filter((name) => !allowlist.test(name));
  return {
    ...Object.fromEntries(unlistedNames.map((name) => [name, null])),
    ...Object.fromEntries(Object.entries(startupEnv).filter(([name]) => allowlist.test(name))),
    ...buildProfileVariables(profile, session.settings.catalog),
    ...env,
    PATH: `${getLauncherDirectory(profile.name)}:${env.PATH ?? process.env.PATH ?? '/usr/bin:/bin'}`,
  };
}

/** The workspaces that have a profile, including closed ones, whose last events are emitted after their removal. */
export class ProfileWorkspaceIndex {
  private readonly workspacesById = new Map<string | undefined, Workspace>();

  constructor(private readonly session: Session) {}

  recordOpenWorkspaces(): void {
    for (const workspace of this.session.topology.workspaces)
      if (getProfileState(workspace).profile !== undefined) this.workspacesById.set(workspace.id, workspace);
  }

  findWorkspace(id: string | undefined): Workspace | undefined {
    return this.workspacesById.get(id);
  }
}

/** Returns the program that runs `command`, or else the user's shell, in `workspace`. */
export function buildProgram(
  session: Session,
  workspace: Workspace,
  command: string[] | undefined,
  env: Program['env'],
): Program {
  const program = { argv: command ?? session.settings.getShellCommand(env), env };
  const profile = findProfile(session, workspace);
  if (!profile) return program;
  const [builtInAllowlist, allowlist] = [buildAllowlistPattern(), buildAllowlistPattern(profile.allow_env)];
  const isInherited = (name: string): boolean => allowlist.test(name) && env[name] === process.env[name];
  return withVariableReset(program, {
    directory: join(getProfileDirectory(profile.name), '.startup'),
    allowlist,
    savedNames: [
      'COVEY_PROFILE',
      ...Object.keys(env).filter((name) => !builtInAllowlist.test(name) && !isInherited(name)),
    ],
    isDefaultShell: !command,
  });
}
