/** How a feature extends panes, workspaces and the session without being imported by them. */

import type { Steps } from '../../base/steps.ts';
import type { Tab, Workspace } from '../../core/topology.ts';
import type { PaneInfo, WorkspaceInfo } from '../../protocol/records.ts';
import type { Sender } from '../pane/input.ts';
import type { Pane } from '../pane/pane.ts';
import type { Lines, ReadRequest } from '../pane/reading.ts';
import type { PersistedField } from '../persistence/fields.ts';
import type { Session } from './session.ts';

export interface PersistedFields {
  pane: PersistedField<Pane>[];
  tab: PersistedField<Tab>[];
  workspace: PersistedField<Workspace>[];
  session: PersistedField<Session>[];
}

export interface HiddenMatches {
  matches: { turn: number; text: string }[];
  isIncomplete: boolean;
}

export interface Feature {
  /** Loaded in the order of the features, `reboot` fields before `crash` fields, and before `paneAdded`. */
  fields?: Partial<PersistedFields>;
  /** Runs before the pane is restored or started. Input policies are added here. */
  initPane?(pane: Pane, session: Session): void;
  /** The feature's part of the pane record. */
  describePane?(pane: Pane): Partial<PaneInfo>;
  describeWorkspace?(workspace: Workspace): Partial<WorkspaceInfo>;
  /** Copies what a workspace derived from `parent` inherits. */
  inheritWorkspace?(workspace: Workspace, parent: Workspace): void;
  /** Called when the pane's record or text is sent to `reader`. */
  recordRead?(pane: Pane, reader: Sender): void;
  /** Handles a read that the pane's scrollback cannot serve. Returns undefined for any other read. */
  readLines?(pane: Pane, request: ReadRequest, isReadOnly: boolean): Promise<Lines> | undefined;
  /** Searches text that the pane showed but that is not in its scrollback. Returns undefined if there is none. */
  searchHiddenLines?(
    pane: Pane,
    matchesLine: (line: string) => boolean,
    limit: number,
  ): Steps<HiddenMatches | undefined>;
}

export const collectFields = (features: readonly Feature[]): PersistedFields => ({
  pane: features.flatMap(({ fields }) => fields?.pane ?? []),
  tab: features.flatMap(({ fields }) => fields?.tab ?? []),
  workspace: features.flatMap(({ fields }) => fields?.workspace ?? []),
  session: features.flatMap(({ fields }) => fields?.session ?? []),
});
