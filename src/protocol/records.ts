/** Schemas of the records in replies and events. */
import * as z from 'zod';
import { ActiveLimit, Dialog, TextOrigin, Usage } from './conversation.ts';
import { CHECK_STATES, CONDITIONS, REASONS, STATES, STATUSES } from './status.ts';

export const AgentStatus = z.enum(STATUSES);
export const AgentState = z.enum(STATES);
export const Direction = z.enum(['left', 'right', 'up', 'down']);
export type Direction = z.infer<typeof Direction>;
export const SplitDirection = z.enum(['right', 'down']);
export type SplitDirection = z.infer<typeof SplitDirection>;

const AggregateCondition = z
  .enum(CONDITIONS)
  .describe('That of the most urgent pane. It tells a failed, limited, interrupted or denied turn from `done`.');
const TextMap = z.record(z.string(), z.string());

export type { Dialog };

export const AgentSession = z.object({
  source: z.string(),
  agent: z.string(),
  kind: z.enum(['id', 'path']),
  value: z.string(),
});
export type AgentSession = z.infer<typeof AgentSession>;

export const GuardInfo = z.object({
  until_ms: z.number().describe('When the pane closes, in Unix milliseconds.'),
  confirm: z.enum(['destructive', 'all']).describe("Which lines require the user's confirmation."),
  audit_log: z.string(),
});
export type GuardInfo = z.infer<typeof GuardInfo>;

export const PaneInfo = z.object({
  pane_id: z.string(),
  terminal_id: z.string().describe('Stays the same when the pane moves.'),
  workspace_id: z.string(),
  tab_id: z.string(),
  focused: z.boolean(),
  revision: z.int().describe('Counts changes of title and tokens.'),
  label: z.string().optional(),
  cwd: z.string().optional(),
  foreground_cwd: z.string().optional(),
  command: z.string().optional().describe('The name of the program in the foreground.'),
  foreground_programs: z
    .array(z.string())
    .optional()
    .describe('The names of all programs in the foreground, if there are several.'),
  foreground_pid: z.int().optional().describe('The process group in the foreground.'),
  branch: z.string().optional().describe("The git branch checked out in the foreground process's directory."),
  cols: z.int(),
  rows: z.int(),
  terminal_title: z.string().optional(),
  terminal_title_stripped: z.string().optional(),
  scroll: z
    .object({ offset_from_bottom: z.int(), max_offset_from_bottom: z.int(), viewport_rows: z.int() })
    .optional()
    .describe('Only in the replies of `pane.get`, `pane.current` and other methods that return one pane.'),
  exit_code: z.int().optional().describe('Set when the program has ended and the pane was kept open.'),
  on_offer: z.string().optional().describe('The command line that ran here before a reboot; `pane.resume` runs it.'),
  parked: z.string().optional().describe('The kind of agent that is parked here.'),
  interrupted: z.boolean().optional().describe("A reboot or a server stop ended the agent's last turn early."),
  muted: z.boolean().optional(),
  guard: GuardInfo.optional(),
  mark: z.enum(['bell', 'activity']).optional().describe('What happened since a user last had the pane on screen.'),
  synchronized: z
    .enum(['active', 'paused'])
    .optional()
    .describe('Set by `pane.synchronize`; paused at a dialog or under a guard.'),
  agent: z.string().optional().describe('The kind of agent.'),
  name: z.string().optional().describe("The agent's name."),
  agent_status: AgentStatus,
  state: AgentState,
  reason: z.enum(REASONS).optional(),
  message: z.string().optional().describe("The agent's question or error message."),
  summary: z.string().optional().describe('One line: what the dialog asks for, or how the last turn ended.'),
  dialog: Dialog.optional(),
  conversation: z.object({ conversation_id: z.string(), origin: TextOrigin }).optional(),
  usage: Usage.optional(),
  limit: ActiveLimit.optional(),
  status_since_ms: z.number().describe('When the state last changed, in Unix milliseconds.'),
  state_change_seq: z.int(),
  completion_seq: z.int().optional().describe('Equals `state_change_seq` while the agent rests after a turn.'),
  turn: z.int().describe('How many turns have begun.'),
  queued_prompts: z.int().optional(),
  suspended: z
    .boolean()
    .optional()
    .describe('The agent has been stopped by ctrl+z or a signal. Its state is `unknown`.'),
  agent_session: AgentSession.optional(),
  launch_pending: z.boolean().optional(),
  interactive_ready: z.boolean().optional(),
  screen_detection_skipped: z.boolean().optional(),
  title: z.string().optional(),
  display_agent: z.string().optional(),
  state_labels: TextMap.optional(),
  tokens: TextMap.optional(),
});
export type PaneInfo = z.infer<typeof PaneInfo>;

export const TabInfo = z.object({
  tab_id: z.string(),
  workspace_id: z.string(),
  number: z.int(),
  label: z.string().describe("The tab's position, unless it has been named."),
  named: z.boolean(),
  active_pane_id: z.string(),
  focused: z.boolean(),
  pane_count: z.int(),
  agent_status: AgentStatus,
  condition: AggregateCondition,
});
export type TabInfo = z.infer<typeof TabInfo>;

const PullRequestSummary = z.object({
  number: z.int(),
  state: z.enum(['open', 'draft', 'merged', 'closed']),
  check_state: z.enum(CHECK_STATES).optional(),
});

export const PullRequest = PullRequestSummary.extend({
  url: z.string(),
  title: z.string(),
  base: z.string(),
  checks: z.array(z.object({ name: z.string(), state: z.enum(CHECK_STATES), url: z.string().optional() })),
});
export type PullRequest = z.infer<typeof PullRequest>;

export const WorktreeStatus = z.object({
  branch: z.string().optional(),
  base: z.string(),
  task: z.string().optional().describe('The start of the first prompt.'),
  group: z.string().optional().describe('Shared by the attempts at one task.'),
  dirty: z.int().describe('The number of files with uncommitted changes.'),
  ahead: z.int().describe('The number of commits that the base lacks.'),
  behind: z.int().describe('The number of commits that only the base has.'),
  merged: z.boolean().describe('The branch has work, and all of it is in the base.'),
  merge_stage: z.enum(['committing', 'waiting', 'merging', 'setting up', 'checking']).optional(),
  pull_request: PullRequestSummary.optional().describe('As last read; covey does not poll for it.'),
});
export type WorktreeStatus = z.infer<typeof WorktreeStatus>;

export const WorktreeInfo = z.object({
  path: z.string(),
  branch: z.string().optional(),
  label: z.string(),
  is_bare: z.boolean(),
  is_detached: z.boolean(),
  is_prunable: z.boolean(),
  is_linked_worktree: z.boolean(),
  open_workspace_id: z.string().optional(),
  status: WorktreeStatus.optional(),
});
export type WorktreeInfo = z.infer<typeof WorktreeInfo>;

const ChangedLines = z.object({ added: z.int(), removed: z.int() });
export type ChangedLines = z.infer<typeof ChangedLines>;

export const Conflict = z.object({
  with: z.string().describe("The other checkout's branch, or the base."),
  is_base: z.boolean(),
  files: z.array(z.string()),
  unlisted_count: z.int().optional().describe("The number of further files, which a workspace's record omits."),
});
export type Conflict = z.infer<typeof Conflict>;

export const WorkspaceInfo = z.object({
  workspace_id: z.string(),
  number: z.int().describe('Position, from 1.'),
  label: z.string(),
  cwd: z.string(),
  focused: z.boolean(),
  active_tab_id: z.string(),
  keys: z.array(z.string()).optional().describe('Bound by `workspace.bind_keys`.'),
  tab_count: z.int(),
  pane_count: z.int(),
  agent_status: AgentStatus,
  condition: AggregateCondition,
  tokens: TextMap.optional(),
  profile: z.string().optional(),
  worktree: z
    .object({
      repo_key: z.string(),
      repo_name: z.string(),
      repo_root: z.string(),
      checkout_path: z.string(),
      is_linked_worktree: z.boolean(),
    })
    .optional(),
  worktree_status: WorktreeStatus.optional().describe('In a worktree, as last computed while a client was attached.'),
  conflicts: z.array(Conflict).optional().describe('As forecast after the last turn, with up to 20 files each.'),
  changed_lines: ChangedLines.optional().describe('In a worktree, as last counted while a client was attached.'),
});
export type WorkspaceInfo = z.infer<typeof WorkspaceInfo>;

export const Rect = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() });
export type Rect = z.infer<typeof Rect>;

/**
 * Adjacent panes are one cell apart, so the row above each pane is free for its title. The titles of the top panes are
 * drawn above `area`.
 */
export const Layout = z.object({
  workspace_id: z.string(),
  tab_id: z.string(),
  area: Rect,
  zoomed: z.boolean(),
  focused_pane_id: z.string(),
  panes: z.array(
    z.object({
      pane_id: z.string(),
      focused: z.boolean(),
      rect: Rect,
      shown: z
        .enum(['whole', 'title', 'none'])
        .describe('In a stack, one pane is whole; the others have a height of 0, and a title row if there is room.'),
      stack: z.object({ position: z.int(), size: z.int() }).optional(),
    }),
  ),
  splits: z.array(
    z.object({
      id: z.string(),
      path: z.array(z.boolean()).describe('The path from the root; true selects the second child.'),
      direction: SplitDirection,
      ratio: z.number(),
      rect: Rect,
      divider: z.int().describe('The column or row between the two sides.'),
    }),
  ),
});
export type Layout = z.infer<typeof Layout>;

export const ReadSource = z.enum(['visible', 'recent', 'recent_unwrapped', 'detection', 'turn', 'conversation']);
export type ReadSource = z.infer<typeof ReadSource>;

export const PaneRead = z.object({
  pane_id: z.string(),
  workspace_id: z.string(),
  tab_id: z.string(),
  source: ReadSource,
  format: z.enum(['text', 'ansi']),
  text: z.string(),
  truncated: z.boolean().describe('Earlier lines exist.'),
  origin: TextOrigin.optional().describe('For the sources `turn` and `conversation`.'),
  incomplete: z.boolean().optional().describe('Some of the requested lines could not be read.'),
  revision: z.int(),
});
export type PaneRead = z.infer<typeof PaneRead>;

export const Snapshot = z.object({
  version: z.string(),
  protocol: z.int(),
  seq: z.int().describe('The last event this reflects; subscribe with it as `after_seq` to miss nothing.'),
  focused_workspace_id: z.string().optional(),
  focused_tab_id: z.string().optional(),
  focused_pane_id: z.string().optional(),
  workspaces: z.array(WorkspaceInfo),
  tabs: z.array(TabInfo),
  panes: z.array(PaneInfo),
  agents: z.array(PaneInfo),
  layouts: z.array(Layout),
});
export type Snapshot = z.infer<typeof Snapshot>;
