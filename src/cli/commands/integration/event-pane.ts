/**
 * With `runs_in_daemon`, one daemon runs the hooks of all agent instances, in the environment of the first instance.
 * The pane is therefore inferred from the event's fields, and is undefined if several panes match.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { getPaneDirectory } from '../../../protocol/naming.ts';
import type { PaneInfo } from '../../../protocol/records.ts';
import type { Invocation } from '../../invocation.ts';

export interface HookInput {
  session_id?: string;
  cwd?: string;
  prompt?: string;
}

const RENDER_DELAY_MS = 400;
const RECENT_STATUS_MS = 10_000;
const PROBE_LENGTH = 40;

const stripWhitespace = (text: string): string => text.replace(/[\s\u2800-\u28ff]+/g, '');
const getSolePaneId = (panes: PaneInfo[]): string | undefined => (panes.length === 1 ? panes[0]?.pane_id : undefined);
const hasNoSession = (pane: PaneInfo): boolean => pane.agent_session === undefined;

async function hasJustReceivedPrompt(
  invocation: Invocation<unknown>,
  pane: PaneInfo,
  prompt: string,
): Promise<boolean> {
  if (pane.state !== 'working' && Date.now() - pane.status_since_ms > RECENT_STATUS_MS) return false;
  const { read } = await invocation.call('pane.read', { pane_id: pane.pane_id, source: 'detection' });
  const [screenText, promptText] = [stripWhitespace(read.text), stripWhitespace(prompt)];
  return (
    promptText !== '' &&
    (screenText.includes(promptText.slice(0, PROBE_LENGTH)) || screenText.includes(promptText.slice(-PROBE_LENGTH)))
  );
}

export async function findEventPane(
  invocation: Invocation<unknown>,
  kind: string,
  event: HookInput,
): Promise<string | undefined> {
  const { session_id, cwd, prompt } = event;
  if (prompt !== undefined) await delay(RENDER_DELAY_MS);
  const panes = (await invocation.call('agent.list', {})).agents.filter(({ agent }) => agent === kind);
  if (panes.some(({ agent_session }) => agent_session?.value === session_id)) return undefined;
  const isInEventDirectory = (pane: PaneInfo): boolean => cwd === undefined || getPaneDirectory(pane) === cwd;
  if (prompt === undefined) {
    const isSoleCandidate = panes.length === 1 && panes.every(hasNoSession) && panes.every(isInEventDirectory);
    return isSoleCandidate && getSolePaneId(panes) === invocation.server.caller ? getSolePaneId(panes) : undefined;
  }
  const receivedFlags = await Promise.all(panes.map((pane) => hasJustReceivedPrompt(invocation, pane, prompt)));
  const matchingPanes = panes.filter((_, index) => receivedFlags[index]);
  const sameDirectoryPanes = matchingPanes.filter(isInEventDirectory);
  // With --cd, the conversation's directory differs from the working directory of the process.
  const fallbackPanes = prompt.length >= PROBE_LENGTH ? matchingPanes : [];
  return (
    getSolePaneId(sameDirectoryPanes) ??
    getSolePaneId((sameDirectoryPanes.length > 0 ? sameDirectoryPanes : fallbackPanes).filter(hasNoSession))
  );
}
