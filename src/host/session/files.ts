import { join } from 'node:path';
import { getSessionDirectory } from '../fs/paths.ts';

/** The paths of one session's persisted files. docs/recovery.md describes each. */
export class SessionFiles {
  readonly directory: string;
  readonly layout: string;
  readonly previousLayout: string;
  readonly layoutBeforeExits: string;
  /** The directory for layouts that were replaced by a smaller one. */
  readonly generations: string;
  /** Where the transcripts of this session's agents are. */
  readonly conversations: string;
  readonly log: string;
  readonly holder: string;
  readonly dirtyFlags: string;
  /** Exists while a push message is undelivered. */
  readonly pendingPushFlag: string;
  readonly scrubRulesHash: string;
  readonly screens: string;
  /** The directory for copies of files that could not be loaded completely. */
  readonly unreadable: string;
  /** The directory for state that is valid only while the panes' processes are running. */
  readonly live: string;
  readonly state: string;
  readonly exits: string;
  readonly builds: string;

  constructor(session: string) {
    const directory = getSessionDirectory(session);
    this.directory = directory;
    this.layout = join(directory, 'layout.json');
    this.previousLayout = join(directory, 'layout.previous.json');
    this.layoutBeforeExits = join(directory, 'layout.before-exits.json');
    this.generations = join(directory, 'layouts');
    this.conversations = join(directory, 'conversations.json');
    this.log = join(directory, 'server.log');
    this.holder = join(directory, 'holder');
    this.dirtyFlags = join(directory, 'marks');
    this.pendingPushFlag = join(directory, 'push-pending');
    this.scrubRulesHash = join(directory, 'scrubbed');
    this.screens = join(directory, 'screens');
    this.unreadable = join(directory, 'unreadable');
    this.live = join(directory, 'live');
    this.state = join(this.live, 'state');
    this.exits = join(this.live, 'exits');
    this.builds = join(this.live, 'builds');
  }
}
