import * as s from '../../base/schema.ts';
import type { AgentSession } from '../../protocol/records.ts';
import type { Launch, Pane } from '../pane/pane.ts';
import { definePaneState, LaunchSchema } from '../pane/persisted-fields.ts';
import { createFieldFactory, type PersistedField } from '../persistence/fields.ts';
import { AgentSessionSchema, EnvSchema } from '../persistence/schemas.ts';
import type { AgentVariables } from './agent-variables.ts';

export interface AgentResumePlan extends AgentVariables {
  title: string;
  name?: string;
  cwd: string;
  /** The reason why the agent is offered instead of resumed automatically. */
  blockingReason?: string;
  /** The path of the agent's executable, used if the shell does not find the command. */
  path?: string;
}

export interface ResumePlan {
  argv: string[];
  /** The names of the options omitted from `argv`, never their values. */
  omitted: string[];
  agent?: AgentResumePlan;
  /** The command line to offer. Set until the command has been run again. */
  offer?: string;
  /** The agent's kind, if it is parked and so stays stopped. */
  parked?: string;
}

export interface Conversation {
  /** The conversation is valid only while this process is the pane's agent. */
  pid: number;
  session: AgentSession;
}

export interface ParkedAgent {
  kind: string;
  agent: AgentResumePlan;
  /**
   * Used if the pane's program was the agent itself. If the agent ran under a shell, the plan's `offer` is typed
   * instead.
   */
  launch: Launch;
}

interface ExactArgs {
  pid: number;
  args: string[];
}

interface ResumeState {
  resumePlan?: Readonly<ResumePlan>;
  /** The offer that the running agent was resumed from. A resume has succeeded once a turn begins. */
  unconfirmedPlan?: Readonly<ResumePlan>;
  conversation?: Conversation;
  /** The arguments of agent process `pid`, on a system that reports only their concatenation. */
  exactArgs?: ExactArgs;
  /** The command that `agent.start` typed, until its process is seen. */
  typedArgv?: string[];
  parked?: ParkedAgent;
}

export const getResumeState = definePaneState<ResumeState>({});

/** Does nothing if the pane has no plan. */
export function updateResumePlan(pane: Pane, changes: Partial<ResumePlan>): void {
  const state = getResumeState(pane);
  state.resumePlan &&= { ...state.resumePlan, ...changes };
}

const SecretSchema = s.object<AgentResumePlan['secrets'][string]>({
  checksum: ['check', s.string],
  isRequired: ['needed', s.boolean],
});

const AgentResumePlanSchema = s.object<AgentResumePlan>({
  env: ['env', EnvSchema],
  secrets: ['secrets', s.dictionary(SecretSchema)],
  unsetNames: ['unset', s.optional(s.strings)],
  salt: ['salt', s.string],
  isWrapped: ['wrapped', s.boolean],
  title: ['title', s.string],
  name: ['name', s.optionalString],
  cwd: ['cwd', s.string],
  blockingReason: ['obstacle', s.optionalString],
  path: ['path', s.optionalString],
});

export const ResumePlanSchema = s.object<ResumePlan>({
  argv: ['argv', s.strings],
  omitted: ['leftOut', s.strings],
  agent: ['agent', s.optional(AgentResumePlanSchema)],
  offer: ['offer', s.optionalString],
  parked: ['parked', s.optionalString],
});

const ConversationSchema = s.object<Conversation>({
  pid: ['pid', s.number],
  session: ['session', AgentSessionSchema],
});

const ParkedAgentSchema = s.object<ParkedAgent>({
  kind: ['kind', s.string],
  agent: ['agent', AgentResumePlanSchema],
  launch: ['launch', LaunchSchema],
});

const ExactArgsSchema = s.object<ExactArgs>({ pid: ['pid', s.number], args: ['args', s.strings] });

const fields = createFieldFactory(getResumeState);

export const RESUME_FIELDS: PersistedField<Pane>[] = [
  fields.defineProperty('reboot', 'comeback', s.optional(ResumePlanSchema), 'resumePlan'),
  fields.defineProperty('crash', 'parked', s.optional(ParkedAgentSchema), 'parked'),
  fields.defineProperty('crash', 'conversation', s.optional(ConversationSchema), 'conversation'),
  fields.defineProperty('crash', 'exactArgs', s.optional(ExactArgsSchema), 'exactArgs'),
  fields.defineProperty('crash', 'unconfirmedPlan', s.optional(ResumePlanSchema), 'unconfirmedPlan'),
];
