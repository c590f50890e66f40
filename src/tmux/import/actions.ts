/** Translates the commands of a tmux key binding into one of covey's actions or key commands. */
import { quoteShellArg } from '../../base/text.ts';
import type { Action } from '../../config/bindings.ts';
import { parseTmuxScript, splitTmuxCommands } from '../../config/tmux-script.ts';
import { Arguments, TmuxCommandError } from '../arguments.ts';
import { parseCommand, resolveCommandName } from '../command-table.ts';

export type KeyTarget =
  | { action: Action /** The target of `switch_tab`. */; windowIndex?: number; note?: string }
  | { command: { type: string; command: string; width?: string | number; height?: string | number }; note?: undefined }
  | { isPrefix: true; note?: undefined };

/** The flags of the commands that `covey tmux` does not run, or runs with fewer flags. */
const FLAGS: Record<string, string> = {
  'choose-tree': 'F:f:GK:NO:rst:wZ',
  'command-prompt': '1bFkiI:Np:t:T:',
  'confirm-before': 'bc:p:t:y',
  'copy-mode': 'deHMqSs:t:u',
  'display-popup': 'Bb:Cc:d:e:Eh:kNs:S:t:T:w:x:y:',
  'if-shell': 'bFt:',
  'resize-pane': 'DLMRTt:Ux:y:Z',
  'select-pane': 'DdegLlMmP:RT:t:UZ',
  'split-window': 'bc:de:fF:hIl:p:Pt:vZ',
  'switch-client': 'c:EFlnO:pt:rT:Z',
};
const ALIASES: Record<string, string> = {
  confirm: 'confirm-before',
  popup: 'display-popup',
  displayp: 'display-panes',
  findw: 'find-window',
  lsk: 'list-keys',
};
/** These actions apply only if the command has no target. */
const ACTIONS_BY_COMMAND: Record<string, Action> = {
  'break-pane': 'break_pane',
  'clear-history': 'clear_pane',
  'detach-client': 'detach',
  'display-panes': 'goto',
  'find-window': 'palette',
  'kill-pane': 'close_pane',
  'kill-session': 'close_workspace',
  'kill-window': 'close_tab',
  'last-pane': 'last_pane',
  'last-window': 'last_tab',
  'list-keys': 'help',
  'next-layout': 'next_layout',
  'next-window': 'next_tab',
  'paste-buffer': 'paste',
  'previous-window': 'previous_tab',
  'source-file': 'reload_config',
};
const ACTIONS_BY_FLAG: Record<string, Record<string, Action>> = {
  'select-pane': {
    L: 'focus_pane_left',
    D: 'focus_pane_down',
    U: 'focus_pane_up',
    R: 'focus_pane_right',
    l: 'last_pane',
  },
  'resize-pane': {
    L: 'resize_pane_left',
    D: 'resize_pane_down',
    U: 'resize_pane_up',
    R: 'resize_pane_right',
    Z: 'zoom',
  },
  'swap-pane': { U: 'swap_pane_previous', D: 'swap_pane_next' },
  'select-window': { n: 'next_tab', p: 'previous_tab', l: 'last_tab' },
  'switch-client': { n: 'next_workspace', p: 'previous_workspace', l: 'last_workspace' },
  'choose-tree': { s: 'workspace_picker', '': 'goto' },
  'copy-mode': { u: 'scroll_up', '': 'copy_mode' },
};
const ACTIONS_BY_TARGET: Record<string, Record<string, Action>> = {
  'select-pane': { '+': 'cycle_pane_next', '-': 'cycle_pane_previous' },
  'select-window': { '+': 'next_tab', '-': 'previous_tab', '!': 'last_tab' },
  'swap-window': { '+': 'move_tab_next', '-': 'move_tab_previous' },
  'swap-pane': {
    '{left-of}': 'swap_pane_left',
    '{down-of}': 'swap_pane_down',
    '{up-of}': 'swap_pane_up',
    '{right-of}': 'swap_pane_right',
  },
};
/** Aliases that tmux defines in `command-alias`. */
const BUILT_IN_ALIASES: Record<string, string[]> = {
  'choose-session': ['choose-tree', '-s'],
  'choose-window': ['choose-tree', '-w'],
  'split-pane': ['split-window'],
  splitp: ['split-window'],
};
const TOGGLES: Record<string, Action> = { 'synchronize-panes': 'synchronize_tab', status: 'toggle_status_row' };
const FEEDBACK_COMMANDS = ['display-message', 'refresh-client'];

/** Returns the full name of the command and its remaining arguments. */
export function resolveCommand([typedName = '', ...args]: string[]): [string, ...string[]] {
  const [name = '', ...aliasArgs] = Object.hasOwn(BUILT_IN_ALIASES, typedName)
    ? (BUILT_IN_ALIASES[typedName] as string[])
    : [resolveCommandName(typedName)];
  return [ALIASES[name] ?? name, ...aliasArgs, ...args];
}

export const parseArguments = (name: string, args: string[]): Arguments =>
  FLAGS[name] ? new Arguments(name, FLAGS[name], args) : parseCommand([name, ...args]).args;

/** A single argument is a script. Its variables stay unexpanded, for the shell that runs a key command. */
export const splitBoundCommands = (args: string[]): string[][] =>
  args.length === 1
    ? parseTmuxScript(args[0] as string, {
        getVariable: (name) => `\${${name}}`,
        isConditionTrue: () => false,
      }).flatMap(({ commands }) => commands)
    : splitTmuxCommands(args);

function translateShellCommand(type: string, args: Arguments): KeyTarget {
  const { positionals } = args;
  const command =
    positionals.length > 1 ? positionals.map(quoteShellArg).join(' ') : (positionals[0] ?? 'exec "$SHELL"');
  if (/#[{(]|\btmux\b/.test(command) || args.has('C')) throw new TmuxCommandError('its shell command depends on tmux');
  const directory = args.get(type === 'popup' ? 'd' : 'c');
  if (args.has('e') || (directory && directory !== '#{pane_current_path}'))
    throw new TmuxCommandError('a key command has no directory or environment of its own');
  const sizes = Object.entries({ width: args.get('w'), height: args.get('h') }).flatMap(([name, size]) =>
    size ? [[name, /^\d+$/.test(size) ? Number(size) : size]] : [],
  );
  return { command: { type, command, ...Object.fromEntries(sizes) } };
}

function translateOpening(action: Action, args: Arguments): KeyTarget {
  const droppedFlags = [...'abdeflnpst'].filter((flag) => args.has(flag));
  if (args.has('c') && !/^#\{pane_current_path\}$/.test(args.get('c') ?? '')) droppedFlags.push('c');
  return {
    action,
    note: droppedFlags.length > 0 ? `bound to ${action} without -${droppedFlags.join(' -')}` : undefined,
  };
}

function translateCommand([name, ...argv]: [string, ...string[]]): KeyTarget | undefined {
  if (name === 'send-prefix') return { isPrefix: true };
  const plainAction = ACTIONS_BY_COMMAND[name];
  if (plainAction)
    return name === 'source-file' || argv.every((arg) => /^-[NpZ]+$/.test(arg)) ? { action: plainAction } : undefined;
  const args = parseArguments(name, argv);
  const { positionals } = args;
  const target = args.get('t') ?? args.get('s');
  const relativeTarget = target?.replace(/^:?[.=]?/, '').replace(/^([+-])1$/, '$1') ?? '';
  const action =
    ACTIONS_BY_TARGET[name]?.[relativeTarget] ??
    Object.entries(ACTIONS_BY_FLAG[name] ?? {}).find(([flag]) => !target && (!flag || args.has(flag)))?.[1];
  if (action) return { action };
  switch (name) {
    case 'select-window':
      return /^\d+$/.test(relativeTarget) ? { action: 'switch_tab', windowIndex: Number(relativeTarget) } : undefined;
    case 'split-window':
      if (positionals.length > 0) return translateShellCommand('pane', args);
      return translateOpening(args.has('h') ? 'split_vertical' : 'split_horizontal', args);
    case 'new-window':
    case 'new-session':
      if (positionals.length > 0) return undefined;
      return translateOpening(name === 'new-window' ? 'new_tab' : 'new_workspace', args);
    case 'run-shell':
      return positionals.length > 0 ? translateShellCommand('shell', args) : undefined;
    case 'display-popup':
      return translateShellCommand('popup', args);
    case 'set-option':
    case 'set-window-option': {
      const toggle = positionals.length === 1 && TOGGLES[positionals[0] as string];
      return toggle ? { action: toggle } : undefined;
    }
    case 'confirm-before': {
      const confirmedTarget = translateBinding(splitBoundCommands(positionals));
      // Only the closing actions have a confirmation of their own.
      return 'action' in confirmedTarget && confirmedTarget.action.startsWith('close_') ? confirmedTarget : undefined;
    }
    case 'command-prompt': {
      if (positionals.length === 0) return { action: 'palette' };
      const [promptedName] = resolveCommand(splitBoundCommands(positionals)[0] ?? []);
      if (promptedName === 'rename-window') return { action: 'rename_tab' };
      return promptedName === 'rename-session' ? { action: 'rename_workspace' } : undefined;
    }
    case 'if-shell': {
      // This is how vim-tmux-navigator binds its keys. `keys.pass_through_programs` has the same effect.
      const [, thenScript = '', elseScript] = positionals;
      if (!elseScript || !/^\s*send(-keys)?\s/.test(thenScript)) return undefined;
      const elseTarget = translateBinding(splitBoundCommands([elseScript]));
      return 'action' in elseTarget && elseTarget.action.startsWith('focus_pane_') ? elseTarget : undefined;
    }
    default:
      return undefined;
  }
}

/** Throws `TmuxCommandError` with the reason if covey has no equivalent of `commands`. */
export function translateBinding(commands: string[][]): KeyTarget {
  const effectiveCommands = commands.map(resolveCommand).filter(([name]) => !FEEDBACK_COMMANDS.includes(name));
  const names = effectiveCommands.map(([name]) => name).join(' ');
  const isOneAction = effectiveCommands.length === 1 || names === 'swap-window select-window';
  if (/^send-keys clear-history$/.test(names) && effectiveCommands[0]?.slice(1).every((arg) => /^(-R|C-l)$/.test(arg)))
    return { action: 'clear_pane' };
  const target = isOneAction && effectiveCommands[0] && translateCommand(effectiveCommands[0]);
  if (target) return target;
  throw new TmuxCommandError(effectiveCommands.length > 1 ? 'a key runs only one action' : 'covey has no such action');
}
