/**
 * The named actions and their key bindings. Does not import zod, which a client loads only to validate a config file.
 */
import { formatKey, parseKey } from '../screen/input/key.ts';
import type { KeyCommand, Keys } from './keys.ts';
import { TMUX_PRESET } from './tmux-preset.ts';

const defineAction = (summary: string, ...keys: string[]): { summary: string; keys: string[] } => ({
  summary,
  keys: keys.map((key) => `prefix+${key}`),
});

/** Herdr's names and keys come first; tmux's keys are added where they do not conflict. */
export const ACTION_GROUPS = {
  Agents: {
    inbox: defineAction('Open the inbox', 'i'),
    next_needing_you: defineAction('Go to the agent that needs you most', 'a'),
    list_agents: defineAction('List all agents, to prompt or interrupt them', 'I'),
    search_conversations: defineAction("Search every agent's conversation", 'ctrl+f'),
    show_conversation: defineAction("Read the agent's conversation", 'V'),
    continue_at_reset: defineAction('Continue the agent when its usage limit resets'),
    handoff_agent: defineAction("Hand the agent's task off to another kind of agent"),
    fork_agent: defineAction("Fork the agent's conversation"),
    palette: defineAction('Find a workspace, pane, agent or command', ':', 'f'),
    goto: defineAction('Go to a workspace, tab or pane', 'g'),
    new_task: defineAction('Start a new task in a worktree of its own', 't'),
    agent_picker: defineAction('Start an agent', 'A'),
    open_notification_target: defineAction('Go to the pane of the last notification', 'o'),
    next_agent: defineAction('Go to the next agent'),
    previous_agent: defineAction('Go to the previous agent'),
    focus_agent: defineAction('Go to an agent by position'),
    adopt_agent: defineAction("Treat the pane's program as an agent", '@'),
    toggle_mute: defineAction("Mute or unmute the pane's notifications", 'm'),
  },
  Session: {
    detach: defineAction('Detach, leaving everything running', 'q', 'd'),
    toggle_sidebar: defineAction('Show or hide the sidebar', 'b'),
    toggle_status_row: defineAction('Show or hide the status row', 'B'),
    toggle_direct_keys: defineAction('Pass direct keys through to the pane, or bind them again', 'Z'),
    settings: defineAction('Edit the settings', 's'),
    reload_config: defineAction('Reload config', 'R'),
    help: defineAction('Show the keys', '?'),
  },
  Panes: {
    split_vertical: defineAction('Split to the right', 'v', '%'),
    split_horizontal: defineAction('Split downwards', 'minus', '"'),
    close_pane: defineAction('Close the pane', 'x'),
    zoom: defineAction('Zoom the pane', 'z'),
    resize_mode: defineAction('Resize panes', 'r'),
    focus_pane_left: defineAction('Focus the pane to the left', 'h', 'left'),
    focus_pane_down: defineAction('Focus the pane below', 'j', 'down'),
    focus_pane_up: defineAction('Focus the pane above', 'k', 'up'),
    focus_pane_right: defineAction('Focus the pane to the right', 'l', 'right'),
    swap_pane_left: defineAction('Swap with the pane to the left', 'H'),
    swap_pane_down: defineAction('Swap with the pane below', 'J'),
    swap_pane_up: defineAction('Swap with the pane above', 'K'),
    swap_pane_right: defineAction('Swap with the pane to the right', 'L'),
    swap_pane_previous: defineAction('Swap with the previous pane'),
    swap_pane_next: defineAction('Swap with the next pane'),
    resize_pane_left: defineAction("Move the pane's border left"),
    resize_pane_down: defineAction("Move the pane's border down"),
    resize_pane_up: defineAction("Move the pane's border up"),
    resize_pane_right: defineAction("Move the pane's border right"),
    clear_pane: defineAction("Clear the pane's screen and history"),
    cycle_pane_next: defineAction('Focus the next pane', 'tab'),
    cycle_pane_previous: defineAction('Focus the previous pane', 'shift+tab'),
    last_pane: defineAction('Focus the last used pane', ';'),
    scratch_popup: defineAction('Show or hide the scratch popup', '`'),
    synchronize_tab: defineAction("Synchronize input to the tab's panes, or stop", '*'),
    synchronize_pane: defineAction('Add the pane to synchronized input, or remove it'),
    guard_pane: defineAction('Guard the pane for scripts, or remove the guard', 'U'),
    rename_pane: defineAction('Rename the pane', 'P'),
    next_layout: defineAction('Arrange the panes in the next preset layout', 'space'),
    stack_pane: defineAction('Stack the pane with its neighbour', 'S'),
    break_pane: defineAction('Move the pane to a tab of its own', '!'),
    move_pane: defineAction('Move the pane to another tab or workspace', 'M'),
  },
  History: {
    copy_mode: defineAction('Scroll, search and copy', '['),
    scroll_up: defineAction('Scroll up a page', 'pageup'),
    search_history: defineAction('Search the history', '/'),
    previous_prompt: defineAction('Jump to the previous shell prompt', '{'),
    next_prompt: defineAction('Jump to the next shell prompt', '}'),
    copy_output: defineAction("Copy the last command's output", 'y'),
    pick_link: defineAction('Copy or open a link, path or hash on screen', 'u'),
    paste: defineAction('Paste what was copied last', ']'),
    edit_scrollback: defineAction('Open the history in your editor', 'e'),
  },
  Tabs: {
    new_tab: defineAction('Open a tab', 'c'),
    next_tab: defineAction('Go to the next tab', 'n'),
    previous_tab: defineAction('Go to the previous tab', 'p'),
    last_tab: defineAction('Go to the last used tab', 'backspace'),
    switch_tab: defineAction('Go to a tab by position', '1..9'),
    move_tab_previous: defineAction('Move the tab to the left'),
    move_tab_next: defineAction('Move the tab to the right'),
    rename_tab: defineAction('Rename the tab', 'T', ','),
    close_tab: defineAction('Close the tab', 'X', '&'),
  },
  Workspaces: {
    new_workspace: defineAction('Open a workspace', 'N'),
    open_folder: defineAction('Open a workspace in another directory', 'O'),
    new_worktree: defineAction('Open a new branch in a worktree of its own', 'G'),
    open_worktree: defineAction('Open an existing worktree'),
    remove_worktree: defineAction("Remove the workspace's worktree"),
    review: defineAction('Review the changes, comment, or undo a turn', 'E'),
    show_diff: defineAction('Show git diff', 'C'),
    land_branch: defineAction('Merge the branch, or open a pull request', 'F'),
    compare_attempts: defineAction('Compare the attempts at a task, and keep one', '='),
    prune_worktrees: defineAction('Remove the merged worktrees'),
    workspace_picker: defineAction('Go to a workspace', 'w'),
    next_workspace: defineAction('Go to the next workspace', ')'),
    previous_workspace: defineAction('Go to the previous workspace', '('),
    last_workspace: defineAction('Go to the last used workspace'),
    switch_workspace: defineAction('Go to a workspace by position'),
    rename_workspace: defineAction('Rename the workspace', 'W', '$'),
    close_workspace: defineAction('Close the workspace', 'D'),
  },
};
const { Agents, Panes, History, Tabs, Workspaces, Session } = ACTION_GROUPS;
export const ACTIONS = { ...Agents, ...Panes, ...History, ...Tabs, ...Workspaces, ...Session };
export type Action = keyof typeof ACTIONS;
export const ACTION_NAMES = Object.keys(ACTIONS) as Action[];

export interface Chord {
  /** Whether the key is pressed after the prefix key. */
  prefixed: boolean;
  /** The key in the format of `formatKey`. */
  key: string;
}

export function parseChord(text: string): Chord | undefined {
  const keyText = text.replace(/^prefix\+/i, '');
  const key = parseKey(keyText);
  return key && { prefixed: keyText !== text, key: formatKey(key) };
}

export const formatChord = ({ prefixed, key }: Chord): string => (prefixed ? `prefix+${key}` : key);

/** Whether the key that is pressed selects the tab, workspace or agent. */
export const isIndexedAction = (name: string): boolean =>
  ['switch_tab', 'switch_workspace', 'focus_agent'].includes(name);

/** Expands a range such as `alt+1..9`. The `index` of a key is its digit minus one. */
export function expandKeyRange(text: string): { text: string; index: number }[] | undefined {
  const [, modifiers = '', first, last] = /^(.*\+)?([1-9])\.\.([1-9])$/.exec(text) ?? [];
  if (!first || Number(first) > Number(last)) return undefined;
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) => Number(first) + offset).map(
    (digit) => ({ text: modifiers + digit, index: digit - 1 }),
  );
}

/** `index` is the position that an indexed action selects. */
export type ActionBinding = Chord & { action: Action; index: number };
export type Binding = ActionBinding | (Chord & { command: KeyCommand });

/** The `index` of a key outside a range is its position among such keys. */
function parseChords(texts: string | string[] = []): (Chord & { index: number })[] {
  let position = 0;
  return [texts]
    .flat()
    .flatMap((text) => expandKeyRange(text) ?? { text, index: position++ })
    .flatMap(({ text, index }) => {
      const chord = parseChord(text);
      return chord ? { ...chord, index } : [];
    });
}

const buildActionBindings = (action: Action, texts?: string | string[]): ActionBinding[] =>
  parseChords(texts).map((chord) => ({ ...chord, action }));

export function listConfiguredBindings(keys: Keys): Binding[] {
  return [
    ...ACTION_NAMES.flatMap((name) => buildActionBindings(name, keys[name])),
    ...keys.command.flatMap((command) =>
      parseChords(command.key).map(({ prefixed, key }) => ({ prefixed, key, command })),
    ),
  ];
}

export function listDefaultBindings(preset: Keys['preset']): ActionBinding[] {
  const presetKeys: Partial<Record<Action, string[]>> = preset === 'tmux' ? TMUX_PRESET : {};
  return ACTION_NAMES.flatMap((name) =>
    buildActionBindings(name, presetKeys[name]?.map((key) => `prefix+${key}`) ?? ACTIONS[name].keys),
  );
}

export const listPrefixes = (keys: Keys): string[] => parseChords(keys.prefix).map(({ key }) => key);

/** A key configured by the user overrides any default binding of that key. `prefix` is the one that hints show. */
export function resolveBindings({ keys }: { keys: Keys }): { prefix: string; prefixes: string[]; bindings: Binding[] } {
  const configured = listConfiguredBindings(keys);
  const configuredChords = new Set(configured.map(formatChord));
  const prefixes = listPrefixes(keys);
  const defaults = listDefaultBindings(keys.preset).filter(
    (binding) =>
      keys[binding.action] === undefined &&
      !configuredChords.has(formatChord(binding)) &&
      !prefixes.includes(binding.key),
  );
  return { prefix: prefixes[0] as string, prefixes, bindings: [...configured, ...defaults] };
}
