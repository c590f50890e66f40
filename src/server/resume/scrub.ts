/** Applies the allowlists to saved layouts, which 0.1.0 wrote without them or an earlier setting made wider. */

import * as s from '../../base/schema.ts';
import { quoteShellArg } from '../../base/text.ts';
import {
  buildUnsetPatch,
  isHarmlessVariable,
  listWithheldNames,
  withoutSecretOptions,
  withSecretsUnset,
} from '../../core/secrets.ts';
import type { EnvPatch } from '../../core/topology.ts';
import { isLoginScopedVariable } from '../../host/process/environment.ts';
import {
  isRebootRecord,
  OMITTED_SECRETS_RECORD,
  PANE_RECORDS,
  type Records,
  WORKSPACE_RECORDS,
} from '../persistence/record-types.ts';
import { EnvPatchSchema } from '../persistence/schemas.ts';
import type { Settings } from '../session/settings.ts';
import { listAllowedVariables, listUnlistedNames } from '../session/workspace-env.ts';
import { CREDENTIAL_PATTERN, SCRYPT_PREFIX } from './agent-variables.ts';
import { buildCommandPlan } from './resume-plan.ts';
import { type ResumePlan, ResumePlanSchema } from './state.ts';

type Stored = Record<string, unknown>;

/** Returns undefined for an invalid value, which is reported when the layout is loaded. */
const tryDecode = <Value>(schema: s.Schema<Value>, stored: unknown): Value | undefined =>
  s.withFallback(s.optional(schema), undefined).decode(stored, '', () => {});

function scrubPlan(settings: Settings, plan: ResumePlan, savedEnv: EnvPatch, dropFastChecksums: boolean): ResumePlan {
  const { agent } = plan;
  if (!agent) {
    const commandPlan = buildCommandPlan(plan.argv, settings.config.recovery.keep_arguments);
    return commandPlan.omitted.length > 0 ? commandPlan : plan;
  }
  const globs = listAllowedVariables(settings);
  const env: Record<string, string> = {};
  const secrets = { ...agent.secrets };
  for (const [name, value] of Object.entries(agent.env)) {
    if (value === savedEnv[name] || isHarmlessVariable(name, value, globs)) env[name] = value;
    else secrets[name] = { checksum: '', isRequired: false };
  }
  for (const [name, secret] of Object.entries(secrets))
    if (!CREDENTIAL_PATTERN.test(name) || (dropFastChecksums && !secret.checksum.startsWith(SCRYPT_PREFIX)))
      secrets[name] = { ...secret, checksum: '' };
  const { command = [], resume } = settings.catalog.manifests.find(({ title }) => title === agent.title) ?? {};
  // The arguments that select the conversation are not options of the user's, and an id resembles a secret.
  const hasConversation =
    resume?.args.length && plan.argv[command.length]?.startsWith(resume.args[0]?.split('{')[0] ?? '');
  const flagsStart = resume ? command.length + (hasConversation ? resume.args.length : 0) : plan.argv.length;
  const { safeArgs, droppedNames } = withoutSecretOptions(plan.argv.slice(flagsStart));
  const argv = [...plan.argv.slice(0, flagsStart), ...safeArgs];
  const isChanged = droppedNames.length > 0 || Object.keys(env).length < Object.keys(agent.env).length;
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return {
    ...plan,
    argv,
    omitted: plan.omitted.map((name) => name.replace(/^(-[^-]).+/s, '$1')),
    agent: {
      ...agent,
      env,
      secrets,
      ...(droppedNames[0] && { blockingReason: `${droppedNames.join(', ')} may have held a secret` }),
    },
    offer: plan.offer && isChanged ? ['env', ...assignments, ...argv].map(quoteShellArg).join(' ') : plan.offer,
  };
}

function listTerminalIds({ tabs }: Stored): string[] {
  const storedTabs = tryDecode(s.array(s.opaqueObject), tabs) ?? [];
  return storedTabs.flatMap(({ slots }) => Object.keys(tryDecode(s.opaqueObject, slots) ?? {}));
}

/**
 * Returns a copy of `records`. Records that already follow the allowlists are unchanged. `dropFastChecksums` removes
 * 0.1.0's SHA-256 checksums of credentials, which only the records being restored need.
 */
export function scrubRecords(
  settings: Settings,
  originalRecords: Records,
  { dropFastChecksums = false } = {},
): Records {
  const records = Object.fromEntries(
    Object.entries(originalRecords).map(([name, stored]) => [
      name,
      isRebootRecord(name) ? structuredClone(stored) : stored,
    ]),
  );
  const listRecords = (prefix: string): [string, Stored][] =>
    Object.entries(records).flatMap(([name, stored]) =>
      name.startsWith(prefix) && tryDecode(s.opaqueObject, stored)
        ? [[name.slice(prefix.length), stored as Stored]]
        : [],
    );
  const getWithheldNames = (id: string): string[] =>
    tryDecode(s.strings, records[OMITTED_SECRETS_RECORD.name + id]) ?? [];
  const workspaceEnvs = new Map<string, { env: EnvPatch; newNames: string[] }>();
  for (const [, workspace] of listRecords(WORKSPACE_RECORDS.reboot.name)) {
    const oldEnv = tryDecode(EnvPatchSchema, workspace.env);
    if (!oldEnv) continue;
    // A tmux session has the whole environment of the command that created it.
    const capturedNames = oldEnv.TMUX && !workspace.capturedNames ? listUnlistedNames(settings, oldEnv) : [];
    if (capturedNames.length > 0) workspace.capturedNames = capturedNames;
    // 0.1.0 lists withheld variables for each pane only. Those that every pane lists are the workspace's.
    const terminalIds = listTerminalIds(workspace);
    const sharedNames = getWithheldNames(terminalIds[0] ?? '').filter((name) =>
      terminalIds.every((id) => {
        const paneEnv = tryDecode(s.opaqueObject, records[PANE_RECORDS.reboot.name + id])?.env;
        return getWithheldNames(id).includes(name) && tryDecode(EnvPatchSchema, paneEnv)?.[name] !== null;
      }),
    );
    const env = {
      ...buildUnsetPatch(sharedNames.filter((name) => !isLoginScopedVariable(name))),
      ...withSecretsUnset(oldEnv, capturedNames),
    };
    for (const name of capturedNames.filter(isLoginScopedVariable)) delete env[name];
    workspace.env = env;
    for (const id of terminalIds) workspaceEnvs.set(id, { env, newNames: listWithheldNames(oldEnv, capturedNames) });
  }
  for (const [id, pane] of listRecords(PANE_RECORDS.reboot.name)) {
    const { env: workspaceEnv = {}, newNames = [] } = workspaceEnvs.get(id) ?? {};
    const oldEnv = tryDecode(EnvPatchSchema, pane.env);
    const ownNames = getWithheldNames(id).filter((name) => workspaceEnv[name] !== null && !isLoginScopedVariable(name));
    const env = { ...buildUnsetPatch(ownNames), ...withSecretsUnset(oldEnv ?? {}) };
    if (oldEnv) pane.env = { ...oldEnv, ...env };
    const addedNames = [...newNames, ...listWithheldNames(oldEnv ?? {})];
    if (addedNames.length > 0) records[OMITTED_SECRETS_RECORD.name + id] = [...getWithheldNames(id), ...addedNames];
    const plan = tryDecode(ResumePlanSchema, pane.comeback);
    const scrubbedPlan =
      plan && ResumePlanSchema.encode(scrubPlan(settings, plan, { ...workspaceEnv, ...env }, dropFastChecksums));
    // An unchanged plan retains any unknown key, so that it is reported.
    if (plan && JSON.stringify(scrubbedPlan) !== JSON.stringify(ResumePlanSchema.encode(plan)))
      pane.comeback = scrubbedPlan;
  }
  return records;
}
