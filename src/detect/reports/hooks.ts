/** Stores the state and the conversation that hooks have reported for a pane's agent. */
import { toSingleLine } from '../../base/text.ts';
import type { ParsedParams } from '../../protocol/methods.ts';
import type { AgentSession } from '../../protocol/records.ts';
import type { Manifest } from '../manifest/manifest.ts';
import { MAX_MESSAGE_LENGTH } from '../screen/dialog.ts';
import type { Report } from './report.ts';

type SessionParams = ParsedParams<'pane.report_agent_session'>;

export interface SavedHooks {
  current?: Report;
  session?: AgentSession;
  seqs: [string, string][];
}

const MAX_SOURCES = 64;
const MAX_SUPERSEDED = 16;

/** Whether `source` is an installed integration, whose conversation ids are trusted for resuming. */
export const isIntegration = (source: string): boolean => /^(covey|herdr):/.test(source);

export const isCoveySource = (source: string): boolean => source.startsWith('covey:');

export class HookReports {
  current: Report | undefined;
  session: AgentSession | undefined;
  private lastSeqBySource = new Map<string, bigint>();
  private supersededSessionIds: string[] = [];

  /** `manifest` is the manifest of `params.agent`. */
  reportState(params: ParsedParams<'pane.report_agent'>, manifest: Manifest | undefined): void {
    const { source, state, reason, message } = params;
    if (this.supersededSessionIds.some((id) => id === params.agent_session_id || id === params.agent_session_path))
      return;
    if (!this.acceptSeq(source, params.seq)) return;
    this.storeSession(params, manifest);
    // Herdr's hooks for most agents miss state transitions, and Herdr itself uses only their conversation id.
    if (source.startsWith('herdr:') && manifest && !manifest.hooks_report_state) return;
    const agent = manifest?.id ?? toSingleLine(params.agent, 80);
    this.current = {
      source,
      agent,
      state,
      reason,
      message: toSingleLine(message ?? '', MAX_MESSAGE_LENGTH) || undefined,
    };
  }

  reportSession(params: SessionParams, manifest: Manifest | undefined): void {
    // The first conversation id is stored even if a later state report arrived before it.
    if (this.acceptSeq(params.source, params.seq) || !this.session) this.storeSession(params, manifest);
  }

  releaseAgent({ source, agent, seq }: ParsedParams<'pane.release_agent'>, manifest: Manifest | undefined): void {
    const isCurrentSource =
      this.current?.source === source && this.current.agent === (manifest?.id ?? toSingleLine(agent, 80));
    if (isCurrentSource && this.acceptSeq(source, seq)) this.current = undefined;
  }

  clear({ source, seq }: ParsedParams<'pane.clear_agent_authority'>): void {
    if (source === undefined || (this.current?.source === source && this.acceptSeq(source, seq)))
      this.current = undefined;
  }

  /** Clears the report and the session unless they belong to `agent`, whose process has just been detected. */
  clearExceptAgent(agent: string | undefined): void {
    if (this.current?.agent !== agent) this.current = undefined;
    if (this.session?.agent !== agent) this.session = undefined;
    if (this.current || this.session) return;
    this.lastSeqBySource.clear();
    this.supersededSessionIds = [];
  }

  save(): SavedHooks {
    return {
      current: this.current,
      session: this.session,
      seqs: [...this.lastSeqBySource].map(([key, seq]) => [key, `${seq}`]),
    };
  }

  restore({ current, session, seqs }: SavedHooks): void {
    this.current = current;
    this.session = session;
    this.lastSeqBySource = new Map(seqs.map(([source, seq]) => [source, BigInt(seq)]));
  }

  /**
   * Records `rawSeq` and returns false if it is out of order. Hooks run concurrently, so their reports can be
   * reordered.
   */
  private acceptSeq(source: string, rawSeq: number | string | undefined): boolean {
    const lastSeq = this.lastSeqBySource.get(source);
    if (rawSeq === undefined) return lastSeq === undefined;
    const seq = BigInt(typeof rawSeq === 'number' ? Math.floor(rawSeq) : rawSeq);
    if (lastSeq !== undefined && seq <= lastSeq) return false;
    this.lastSeqBySource.delete(source);
    this.lastSeqBySource = new Map([...this.lastSeqBySource, [source, seq] as const].slice(-MAX_SOURCES));
    return true;
  }

  private storeSession({ source, agent_session_id, agent_session_path }: SessionParams, manifest?: Manifest): void {
    const usesPath = agent_session_path && (manifest?.resume?.takes_path ?? false);
    const value = usesPath ? agent_session_path : agent_session_id;
    if (!manifest || !value || /\p{Cc}/u.test(value) || !isIntegration(source)) return;
    const previousIds = this.session ? [...this.supersededSessionIds, this.session.value] : this.supersededSessionIds;
    this.supersededSessionIds = previousIds.filter((id) => id !== value).slice(-MAX_SUPERSEDED);
    this.session = { source, agent: manifest.id, kind: usesPath ? 'path' : 'id', value };
  }
}
