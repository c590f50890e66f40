/** What covey needs to know of one agent's transcripts. */
import type { Steps } from '../../base/steps.ts';
import type { TranscriptFormatName } from '../../detect/manifest/host-schema.ts';
import type { TranscriptEvent } from './events.ts';

export interface TranscriptFile {
  /** The agent's id of the conversation. */
  id: string;
  path: string;
}

export interface TranscriptRef extends TranscriptFile {
  format: TranscriptFormatName;
}

export interface AgentProcess {
  pid: number;
  cwd: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The manifest's `conversation.path`, resolved in the environment of the process. */
  dataPath: string;
}

export interface ScanOptions {
  /** The position of the first record. */
  from: number;
  /** Skips the records whose bytes, read as Latin-1, do not match. It must have the flag `g`. */
  filter?: RegExp;
  /** Returns false to end the scan. `readRecord` parses the record, and returns undefined if it is malformed. */
  visit(position: number, readRecord: () => unknown): boolean;
}

/** How records are stored. Positions increase in the order of the conversation. */
export interface RecordStore {
  /** Returns the position from which a later scan finds every change. It is below `from` if the file was replaced. */
  scan(file: TranscriptFile, options: ScanOptions): Steps<number>;
  /** Returns a position from which the recent records follow. */
  findRecentStart(file: TranscriptFile): number;
  /** Returns the path of the file that changes when a record does. */
  getWatchPath(file: TranscriptFile): string;
}

export interface TranscriptFormat {
  store: RecordStore;
  /** Returns no events for a record that it does not know. */
  parseRecord(record: unknown, file: TranscriptFile): TranscriptEvent[];
  /** Matches every record that may be a prompt. */
  promptFilter: RegExp;
  /** The cost is the sum over all messages, so the transcript must be read from its start. */
  sumsCost?: true;
  /** Returns the id of the conversation that the agent itself records for its process. */
  findProcessConversation?(agent: AgentProcess): string | undefined;
  findById(agent: AgentProcess, id: string): TranscriptFile | undefined;
  /** Returns the transcripts that `agent` may have written since `sinceMs`. */
  listRecent(agent: AgentProcess, sinceMs: number): TranscriptFile[];
  /** Returns the transcripts of sub-agents, whose dialogs the parent shows. */
  listChildren?(file: TranscriptFile, sinceMs: number): TranscriptFile[];
  /** Returns the transcript that a fork continues, and the position at which it was forked. */
  findBase?(file: TranscriptFile): { file: TranscriptFile; end: number } | undefined;
}
