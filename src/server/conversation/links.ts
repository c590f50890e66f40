/**
 * Ties panes to transcripts. Unless an agent records which conversation its process has, the evidence is a prompt: it
 * must appear in the transcript just after it was submitted in the pane, and fit no other pane. Doubt leaves a pane
 * without a transcript.
 */
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { systemClock, Timer } from '../../base/clock.ts';
import type { TranscriptFormatName } from '../../detect/manifest/host-schema.ts';
import { findConversationId } from '../../detect/resume.ts';
import { readProcessEnvironment } from '../../host/process/foreground-job.ts';
import type { AgentProcess, TranscriptFile, TranscriptRef } from '../../host/transcripts/format.ts';
import { FORMATS } from '../../host/transcripts/formats/index.ts';
import { LiveTranscript, type RecordedPrompt } from '../../host/transcripts/live-transcript.ts';
import { isConversationId } from '../../host/transcripts/records.ts';
import type { Pane } from '../pane/pane.ts';
import { findAgentProcess } from '../resume/conversation.ts';
import { getConversationState, type Submission } from './state.ts';

export interface TranscriptWriter extends AgentProcess {
  format: TranscriptFormatName;
  /** The conversation that the process was started to resume. */
  resumedId?: string;
  /** A daemon runs the hooks, so their reports may name the wrong pane. */
  hasUnreliableHooks: boolean;
}

/** The pane's side of a link. */
export interface Linkable {
  readonly pane: Pane;
  readonly transcript: LiveTranscript | undefined;
  setTranscript(transcript: LiveTranscript): void;
  confirmSubmission(): void;
}

interface Candidate {
  transcript: LiveTranscript;
  promptKey: string;
}

/** The agent reads the same clock, but may note the time before covey has. */
export const CLOCK_TOLERANCE_MS = 100;
const MAX_RECORDING_DELAY_MS = 60_000;
/** A shorter text is too often a part of another prompt. */
const MIN_PARTIAL_LENGTH = 24;
const MAX_COMPARED_LENGTH = 2000;
const MAX_CANDIDATES = 64;
const CANDIDATE_LIFETIME_MS = 5000;
const MAX_CLAIMS = 1000;

/** Removes what an input box changes: wrapping, indentation and decoration. A long prompt keeps its two ends. */
export function compactPrompt(text: string): string {
  const compactText = text.replace(/[\s\p{Cc}\u2800-\u28ff]+/gu, '');
  const endLength = MAX_COMPARED_LENGTH / 2;
  return compactText.length > MAX_COMPARED_LENGTH
    ? compactText.slice(0, endLength) + compactText.slice(-endLength)
    : compactText;
}

const isAfter = ({ timeMs }: RecordedPrompt, submission: Submission): boolean =>
  timeMs >= submission.timeMs - CLOCK_TOLERANCE_MS;

function isSubmitted(prompt: RecordedPrompt, submission: Submission): boolean {
  if (!isAfter(prompt, submission) || prompt.timeMs > submission.timeMs + MAX_RECORDING_DELAY_MS) return false;
  const recorded = compactPrompt(prompt.text);
  // An agent expands mentions and collapsed pastes, and an input box shows only the end of a long text.
  return submission.texts.some(
    (text) => text === recorded || (text.length >= MIN_PARTIAL_LENGTH && recorded.includes(text)),
  );
}

export function findTranscriptWriter(pane: Pane): TranscriptWriter | undefined {
  const { jobProcess, manifest, args = [] } = findAgentProcess(pane) ?? {};
  if (!jobProcess || !manifest?.conversation) return undefined;
  const { format, path = '.', directory = manifest.config_directory } = manifest.conversation;
  const { pid, cwd = pane.cwd } = jobProcess;
  const env = readProcessEnvironment(pid) ?? { ...process.env, ...(pane.launch.env as NodeJS.ProcessEnv) };
  const base = env[directory?.variable ?? ''] || join(env.HOME ?? homedir(), directory?.path ?? '.');
  const { resume, integration } = manifest;
  return {
    format,
    pid,
    cwd,
    args,
    env,
    dataPath: resolve(cwd, base, path),
    resumedId: resume && findConversationId(resume, args),
    hasUnreliableHooks: integration !== undefined && 'events' in integration && integration.runs_in_daemon === true,
  };
}

export const getTranscriptKey = ({ format, id }: TranscriptRef): string => `${format} ${id}`;

export class Linker {
  readonly members = new Set<Linkable>();
  /** The transcripts that were read as candidates and have no pane. */
  private readonly unlinked = new Map<string, LiveTranscript>();
  /** The recorded prompts that are known to be some pane's. */
  private readonly claimedPrompts = new Set<string>();

  private readonly releaseTimer = new Timer(systemClock, () => this.releaseCandidates());

  /** Brings the link of `member` up to date. It may also settle other panes that wait for a similar prompt. */
  updateLink(member: Linkable): void {
    const writer = findTranscriptWriter(member.pane);
    if (!writer) return;
    try {
      const isKnown = this.applyKnownId(member, writer);
      member.transcript?.update();
      if (!getConversationState(member.pane).unconfirmed || this.confirmInOwnTranscript(member, isKnown)) return;
      if (!isKnown) this.assignByPrompt(writer.format);
      this.confirmInOwnTranscript(member, true);
    } catch {
      // The agent's files are unreadable or of another version, so the screen remains the only source.
    }
  }

  releaseCandidates(): void {
    this.releaseTimer.cancel();
    for (const transcript of this.unlinked.values()) transcript.dispose();
    this.unlinked.clear();
  }

  /** Returns true if the agent itself says which conversation it has now. */
  private applyKnownId(member: Linkable, writer: TranscriptWriter): boolean {
    const { format, resumedId, hasUnreliableHooks } = writer;
    const { session } = member.pane.status.monitor;
    const reportedId = session?.kind === 'id' && !hasUnreliableHooks ? session.value : undefined;
    const currentId = FORMATS[format].findProcessConversation?.(writer) ?? reportedId;
    const id = currentId ?? (member.transcript ? undefined : resumedId);
    if (!isConversationId(id)) return false;
    const file = member.transcript?.ref.id === id ? undefined : FORMATS[format].findById(writer, id);
    if (file) this.link(member, this.openTranscript(format, file));
    return currentId !== undefined;
  }

  /** With `acceptsAnyText`, a prompt that the agent has reworded counts too. */
  private confirmInOwnTranscript(member: Linkable, acceptsAnyText: boolean): boolean {
    const { transcript, pane } = member;
    const submission = getConversationState(pane).unconfirmed;
    const [candidate] =
      transcript && submission
        ? this.listPrompts(transcript, (prompt) => (acceptsAnyText ? isAfter : isSubmitted)(prompt, submission))
        : [];
    if (candidate) this.claim(member, candidate);
    return candidate !== undefined;
  }

  private assignByPrompt(format: TranscriptFormatName): void {
    const waitingMembers = [...this.members].filter(
      (member) =>
        getConversationState(member.pane).unconfirmed &&
        member.pane.status.monitor.manifest?.conversation?.format === format,
    );
    for (const { transcript } of waitingMembers) transcript?.update();
    const candidatesByMember = new Map(
      waitingMembers
        .filter((member) => !this.confirmInOwnTranscript(member, false))
        .map((member) => [member, this.listCandidates(member)]),
    );
    for (let hasAssigned = true; hasAssigned;) {
      hasAssigned = false;
      const listOpen = (member: Linkable): Candidate[] =>
        (candidatesByMember.get(member) ?? []).filter(({ promptKey }) => !this.claimedPrompts.has(promptKey));
      for (const member of candidatesByMember.keys()) {
        const [candidate, ...otherCandidates] = listOpen(member);
        const needsCandidate = (rival: Linkable): boolean =>
          rival !== member && listOpen(rival).length === 1 && listOpen(rival)[0]?.promptKey === candidate?.promptKey;
        if (!candidate || otherCandidates.length > 0 || candidatesByMember.keys().some(needsCandidate)) continue;
        candidatesByMember.delete(member);
        this.link(member, candidate.transcript);
        this.claim(member, candidate);
        hasAssigned = true;
      }
    }
  }

  private listCandidates({ pane }: Linkable): Candidate[] {
    const writer = findTranscriptWriter(pane);
    const submission = getConversationState(pane).unconfirmed;
    if (!writer || !submission) return [];
    const { format, cwd, args } = writer;
    const directories = [cwd, ...args.map((arg) => resolve(cwd, arg.replace(/^--?[\w-]+=/, '')))];
    const linkedKeys = new Set(
      [...this.members].flatMap(({ transcript }) => (transcript ? getTranscriptKey(transcript.ref) : [])),
    );
    return FORMATS[format]
      .listRecent(writer, submission.timeMs - CLOCK_TOLERANCE_MS)
      .filter((file) => isConversationId(file.id) && !linkedKeys.has(getTranscriptKey({ ...file, format })))
      .slice(-MAX_CANDIDATES)
      .map((file) => this.openTranscript(format, file))
      .filter((transcript) => transcript.cwd === undefined || directories.includes(transcript.cwd))
      .flatMap((transcript) => this.listPrompts(transcript, (prompt) => isSubmitted(prompt, submission)).slice(0, 1));
  }

  private listPrompts(transcript: LiveTranscript, isMatch: (prompt: RecordedPrompt) => boolean): Candidate[] {
    return transcript.recentPrompts
      .filter(isMatch)
      .map(({ id }) => ({ transcript, promptKey: `${getTranscriptKey(transcript.ref)} ${id}` }))
      .filter(({ promptKey }) => !this.claimedPrompts.has(promptKey));
  }

  private openTranscript(format: TranscriptFormatName, file: TranscriptFile): LiveTranscript {
    const ref = { ...file, format };
    const transcript = this.unlinked.getOrInsertComputed(getTranscriptKey(ref), () => new LiveTranscript(ref));
    transcript.update();
    this.releaseTimer.restart(CANDIDATE_LIFETIME_MS);
    return transcript;
  }

  private link(member: Linkable, transcript: LiveTranscript): void {
    this.unlinked.delete(getTranscriptKey(transcript.ref));
    if (this.unlinked.size === 0) this.releaseTimer.cancel();
    member.setTranscript(transcript);
  }

  private claim(member: Linkable, { promptKey }: Candidate): void {
    this.claimedPrompts.add(promptKey);
    if (this.claimedPrompts.size > MAX_CLAIMS)
      this.claimedPrompts.delete(this.claimedPrompts.values().next().value as string);
    member.confirmSubmission();
  }
}
