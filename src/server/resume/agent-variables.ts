/** The environment variables used to resume an agent. Only harmless values are persisted. */
import { createHash, randomBytes, scryptSync } from 'node:crypto';
import { isHarmlessVariable, isSecret, PROVIDER_SETTING_PATTERN, withSecretsUnset } from '../../core/secrets.ts';
import type { Manifest } from '../../detect/catalog.ts';
import { isShell } from '../../detect/recognise.ts';
import { readHead } from '../../host/fs/files.ts';
import { isLoginScopedVariable, withoutParentVariables } from '../../host/process/environment.ts';
import { isEnvironmentComplete, type JobProcess, readProcessEnvironment } from '../../host/process/foreground-job.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import type { Pane } from '../pane/pane.ts';
import { buildWorkspaceEnv } from '../profiles/profiles.ts';
import type { Session } from '../session/session.ts';
import { getSavedWorkspaceEnv, listAllowedVariables } from '../session/workspace-env.ts';

type Env = Record<string, string>;

export interface AgentVariables {
  env: Env;
  /**
   * The withheld variables. `checksum` is empty except for a provider's credential, because a checksum would confirm a
   * guess of a password. A variable that is not required is unset for the resumed agent.
   */
  secrets: Record<string, { checksum: string; isRequired: boolean }>;
  /** The variables that the pane's shell was given and the agent did not have. */
  unsetNames?: string[];
  salt: string;
  /** True if the command is a wrapper script that exec'd the agent and may have set any of the variables. */
  isWrapped: boolean;
}

/** With a different value for one of these variables, an agent would act as, and be billed to, another account. */
export const CREDENTIAL_PATTERN =
  /(API_?KEY|(API|AUTH|OAUTH|BEARER|GH|GITHUB|SESSION)_TOKEN(_BEDROCK)?|ACCESS_KEY(_ID)?)$/;
/** Restoring the values that a wrapper set for these variables would bypass or misconfigure the wrapper. */
const WRAPPER_MANAGED_VARIABLES = ['HOME', 'PATH'];
export const SCRYPT_PREFIX = 'scrypt:';

/** One salt per server, so that scrypt runs once for a credential that many agents share. */
const SALT = randomBytes(8).toString('hex');
const slowChecksums = new Map<string, string>();

const computeSlowChecksum = (salt: string, value: string): string =>
  slowChecksums.getOrInsertComputed(salt + value, () => SCRYPT_PREFIX + scryptSync(value, salt, 2).toString('hex'));

/** Verifies the checksums in layouts that 0.1.0 wrote. */
const computeFastChecksum = (salt: string, value: string): string =>
  createHash('sha256').update(salt).update(value).digest('hex').slice(0, 4);

export const isShellScript = ({ argv }: JobProcess): boolean => isShell(argv[0] ?? '');

function resolvesToShellScript(command: string, path: string | null | undefined): boolean {
  const executablePath = path && findExecutable(command, path);
  const shebang = executablePath ? /^#!(.*)/.exec(readHead(executablePath, 100))?.[1] : undefined;
  return shebang?.split(/\s+/).some(isShell) ?? false;
}

/**
 * Collects the variables that were given to the pane or differ from the server's, and the agent's settings from any
 * source. A variable that has its value in `startupEnv` is not withheld, because the next shell sets it again.
 */
export function collectAgentVariables(
  session: Session,
  pane: Pane,
  agentProcess: JobProcess,
  { id, command }: Manifest,
  startupEnv: Env = {},
  previous?: AgentVariables,
): AgentVariables {
  const { workspace } = session.getLocation(pane);
  const { catalog } = session.settings;
  const explicitEnv = { ...workspace.env, ...pane.launch.env };
  const savedEnv = { ...getSavedWorkspaceEnv(workspace), ...withSecretsUnset(pane.launch.env) };
  const launchEnv = { ...process.env, ...buildWorkspaceEnv(session, workspace), ...pane.launch.env };
  const actualEnv = withoutParentVariables(readProcessEnvironment(agentProcess.pid) ?? launchEnv, catalog);
  const isWrapped =
    !isShellScript(agentProcess) &&
    [launchEnv, actualEnv].some(({ PATH }) => resolvesToShellScript(command[0] ?? id, PATH));
  const allowedGlobs = listAllowedVariables(session.settings);
  const variables: AgentVariables = { env: {}, secrets: {}, salt: SALT, isWrapped };
  for (const [name, value] of Object.entries(actualEnv)) {
    if (isLoginScopedVariable(name) || (isWrapped && WRAPPER_MANAGED_VARIABLES.includes(name))) continue;
    const isExplicit = value === explicitEnv[name];
    const isExported = !isExplicit && value !== launchEnv[name];
    const isAgentSetting = name.startsWith(`${id.toUpperCase()}_`) || PROVIDER_SETTING_PATTERN.test(name);
    if (isExplicit ? value === savedEnv[name] : isHarmlessVariable(name, value, allowedGlobs)) {
      if (isExplicit || isExported || isAgentSetting || CREDENTIAL_PATTERN.test(name)) variables.env[name] = value;
    } else if (CREDENTIAL_PATTERN.test(name))
      variables.secrets[name] = { checksum: computeSlowChecksum(SALT, value), isRequired: true };
    else if (value !== startupEnv[name] && (isExplicit ? isSecret(name, value) : isExported))
      variables.secrets[name] = { checksum: '', isRequired: isExplicit || (isAgentSetting && isSecret(name, value)) };
  }
  if (!isEnvironmentComplete) return variables;
  // A variable that was unset for a resumed agent stays unset, even if the shell's start-up files set it.
  const previousNames = previous ? [...listOptionalSecrets(previous), ...(previous.unsetNames ?? [])] : [];
  const unsetNames = [
    ...new Set([...Object.keys(withoutParentVariables(launchEnv, catalog)), ...previousNames]),
  ].filter((name) => !(name in actualEnv || isLoginScopedVariable(name) || CREDENTIAL_PATTERN.test(name)));
  return unsetNames.length > 0 ? { ...variables, unsetNames } : variables;
}

/** Returns the names of the required secrets that are missing from `env` or have a different value in `env`. */
export function findMissingSecrets({ secrets, salt }: AgentVariables, env: Env): string[] {
  return Object.entries(secrets).flatMap(([name, { checksum, isRequired }]) => {
    const value = env[name];
    const computeChecksum = checksum.startsWith(SCRYPT_PREFIX) ? computeSlowChecksum : computeFastChecksum;
    return isRequired && (value === undefined || (checksum && computeChecksum(salt, value) !== checksum)) ? name : [];
  });
}

export const listOptionalSecrets = ({ secrets }: AgentVariables): string[] =>
  Object.keys(secrets).filter((name) => !secrets[name]?.isRequired);

/** Returns the names of the variables that the agent must not get from `env`, because it did not have them. */
export const findExtraVariables = (agent: AgentVariables, env: Env): string[] =>
  Object.keys(env).filter(
    (name) =>
      agent.unsetNames?.includes(name) ||
      (isEnvironmentComplete && CREDENTIAL_PATTERN.test(name) && !(name in agent.secrets || name in agent.env)),
  );
