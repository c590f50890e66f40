import { homedir } from 'node:os';
import { getErrorMessage } from '../../base/text.ts';
import { BackgroundCommands } from '../../host/process/background-commands.ts';
import { buildUnderscoreEnvelope, type NumberedEvent } from '../../protocol/events.ts';
import { buildWorkspaceEnv, ProfileWorkspaceIndex } from '../profiles/profiles.ts';
import { buildHelperEnvironment } from '../session/environment.ts';
import type { Session } from '../session/session.ts';
import { getEventSubject, matchesFilter } from './matching.ts';

const MAX_CONCURRENT_COMMANDS = 8;
export const HOOK_TIMEOUT_MS = 60_000;

/** Runs the config's `[[on_event]]` commands. The event is passed in environment variables, never as shell syntax. */
export function runCommandsOnEvents(session: Session, onProblem: (problem: string) => void): void {
  const commands = new BackgroundCommands(MAX_CONCURRENT_COMMANDS);
  const profileWorkspaces = new ProfileWorkspaceIndex(session);
  const runCommand = async (
    argv: string[],
    subject: ReturnType<typeof getEventSubject>,
    eventEnv: Record<string, string>,
  ): Promise<void> => {
    const workspace = profileWorkspaces.findWorkspace(subject.workspace_id);
    const env = buildHelperEnvironment(session, subject, {
      ...(workspace && buildWorkspaceEnv(session, workspace)),
      ...eventEnv,
    });
    const { error } = await commands.run({ argv, cwd: homedir(), env, timeoutMs: HOOK_TIMEOUT_MS });
    if (error) throw new Error(error);
  };
  const onEvent = (event: NumberedEvent): void => {
    profileWorkspaces.recordOpenWorkspaces();
    for (const { event: name, agent_status, command } of session.settings.config.on_event) {
      if (name !== event.name || !matchesFilter(event, { agent_status })) continue;
      const eventEnv = { COVEY_EVENT: event.name, COVEY_EVENT_JSON: JSON.stringify(buildUnderscoreEnvelope(event)) };
      runCommand(command, getEventSubject(event), eventEnv).catch((error) =>
        onProblem(`on_event ${command[0]}: ${getErrorMessage(error)}`),
      );
    }
  };
  session.scope.add(session.events.added.on(onEvent));
}
