/**
 * Every conversation of the session, open or closed. A transcript stays in the agent's own file, and only its path is
 * stored. Turns read from the screen are stored encrypted, and end with the panes.
 */
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as s from '../../base/schema.ts';
import { readTextIfPresent, writeFileAtomically } from '../../host/fs/files.ts';
import type { TranscriptRef } from '../../host/transcripts/format.ts';
import { TranscriptReader } from '../../host/transcripts/transcript-reader.ts';
import type { Recovery } from '../lifecycle/recovery.ts';
import type { Pane } from '../pane/pane.ts';
import { JournalMap } from '../persistence/journal-map.ts';
import type { Session } from '../session/session.ts';
import {
  type IndexEntry,
  IndexSchema,
  type Participant,
  SCREEN_TURN_FORMAT,
  type ScreenTurn,
} from './archive-format.ts';
import { type ConversationText, wrapScreenTurns, wrapTranscript } from './conversation-text.ts';

const MAX_TRANSCRIPTS = 2000;
const MAX_SCREEN_TURNS = 5000;
const MAX_SCREEN_CHARACTERS = 4_000_000;
const MIN_SUFFIX_LENGTH = 8;
const MAX_PROMPT_LENGTH = 16 * 1024;

const countCharacters = ({ prompt = '', answer }: ScreenTurn): number => prompt.length + answer.length;

export class Archive {
  private loadedIndex: Map<string, IndexEntry> | undefined;
  private readonly readers = new Map<string, TranscriptReader>();
  private readonly screenTurns: JournalMap<ScreenTurn>;
  private screenCharacterCount = 0;

  constructor(
    private readonly session: Session,
    private readonly recovery: Recovery,
  ) {
    this.screenTurns = new JournalMap(recovery.journalAccess, SCREEN_TURN_FORMAT);
    for (const turn of this.screenTurns.values()) this.screenCharacterCount += countCharacters(turn);
  }

  recordTranscript(pane: Pane, transcript: TranscriptRef): void {
    const { index } = this;
    const entry = { transcript, participant: this.describeParticipant(pane) };
    if (JSON.stringify(entry) === JSON.stringify(index.get(transcript.id))) return;
    index.delete(transcript.id);
    index.set(transcript.id, entry);
    for (const id of [...index.keys()].slice(0, -MAX_TRANSCRIPTS)) {
      index.delete(id);
      this.readers.delete(id);
    }
    const { files, problems } = this.recovery.runtime;
    problems.tryRun('the list of conversations could not be saved', () =>
      writeFileAtomically(
        files.conversations,
        s.stringifyJson(IndexSchema, { version: 1, entries: [...index.values()] }),
      ),
    );
  }

  recordScreenTurn(
    pane: Pane,
    conversationId: string,
    turn: Omit<ScreenTurn, 'conversationId' | 'number' | 'participant'>,
  ): void {
    const number = (this.listScreenTurns(conversationId).at(-1)?.number ?? 0) + 1;
    const isTruncated = turn.isTruncated || (turn.prompt?.length ?? 0) > MAX_PROMPT_LENGTH || undefined;
    const prompt = turn.prompt?.slice(0, MAX_PROMPT_LENGTH).toWellFormed();
    const record = {
      ...turn,
      prompt,
      isTruncated,
      conversationId,
      number,
      participant: this.describeParticipant(pane),
    };
    this.screenTurns.set(`${conversationId}/${number}`, record);
    this.screenCharacterCount += countCharacters(record);
    for (const oldestTurn of this.screenTurns.values()) {
      if (this.screenCharacterCount <= MAX_SCREEN_CHARACTERS && this.screenTurns.size <= MAX_SCREEN_TURNS) break;
      this.deleteScreenTurn(oldestTurn);
    }
  }

  /** Deletes the turns of a conversation that ended at or after `sinceMs`. */
  deleteScreenTurns(conversationId: string, sinceMs = Number.POSITIVE_INFINITY): void {
    for (const turn of this.listScreenTurns(conversationId)) if (turn.timeMs >= sinceMs) this.deleteScreenTurn(turn);
  }

  find(id: string): ConversationText | undefined {
    const entry = this.index.get(id);
    if (entry) return this.openTranscript(entry);
    const turns = this.listScreenTurns(id);
    const participant = turns.at(-1)?.participant;
    return participant && wrapScreenTurns(id, participant, turns);
  }

  /** Returns the only conversation whose id ends with `suffix`, as listings abbreviate it. */
  findBySuffix(suffix: string): ConversationText | undefined {
    const [match, ...otherMatches] =
      suffix.length < MIN_SUFFIX_LENGTH ? [] : this.list().filter(({ id }) => id.endsWith(suffix));
    return otherMatches.length === 0 ? match : undefined;
  }

  list(): ConversationText[] {
    const screenTexts = [...Map.groupBy(this.screenTurns.values(), ({ conversationId }) => conversationId)].map(
      ([id, turns]) => wrapScreenTurns(id, (turns.at(-1) as ScreenTurn).participant, turns),
    );
    return [...Array.from(this.index.values(), (entry) => this.openTranscript(entry)), ...screenTexts];
  }

  describeParticipant(pane: Pane): Participant {
    const { name, detectedStatus, monitor } = pane.status;
    const agent = detectedStatus.agent ?? monitor.manifest?.id ?? 'agent';
    return { agent, name, workspace: this.session.getLocation(pane).workspace.label, cwd: pane.cwd };
  }

  private get index(): Map<string, IndexEntry> {
    this.loadedIndex ??= new Map(this.readIndex().map((entry) => [entry.transcript.id, entry]));
    return this.loadedIndex;
  }

  private readIndex(): IndexEntry[] {
    const { files, problems } = this.recovery.runtime;
    try {
      const text = readTextIfPresent(files.conversations);
      return text === undefined ? [] : s.parseJson(IndexSchema, text, files.conversations).entries;
    } catch (error) {
      problems.tryRun('the list of conversations could not be read', () => {
        mkdirSync(files.unreadable, { recursive: true, mode: 0o700 });
        copyFileSync(files.conversations, join(files.unreadable, `conversations.${Date.now()}.json`));
        throw error;
      });
      return [];
    }
  }

  private openTranscript(entry: IndexEntry): ConversationText {
    const { transcript } = entry;
    if (this.readers.get(transcript.id)?.ref.path !== transcript.path)
      this.readers.set(transcript.id, new TranscriptReader(transcript));
    return wrapTranscript(entry, this.readers.get(transcript.id) as TranscriptReader);
  }

  private listScreenTurns(id: string): ScreenTurn[] {
    return [...this.screenTurns.values().filter(({ conversationId }) => conversationId === id)];
  }

  private deleteScreenTurn(turn: ScreenTurn): void {
    this.screenTurns.delete(`${turn.conversationId}/${turn.number}`);
    this.screenCharacterCount -= countCharacters(turn);
  }
}
