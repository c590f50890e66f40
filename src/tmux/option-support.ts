/** Which tmux options may be set. An option that covey does not implement is refused unless it is listed as harmless. */
import { findExecutable } from '../host/process/spawn.ts';
import { createUnsupportedError, TmuxCommandError } from './arguments.ts';
import { OPTION_CHOICES } from './default-options.ts';
import { getDefaultValue, isBooleanOption } from './options.ts';

const IMPLEMENTED_OPTION =
  /^(@.*|remain-on-exit|(pane-)?base-index|default-(shell|command|size|terminal)|(main|other)-pane-(width|height)|(history|buffer)-limit|renumber-windows|automatic-rename|exit-empty|synchronize-panes)$/s;
const BOOLEAN_VALUES = new Map(Object.entries({ on: 'on', yes: 'on', 1: 'on', off: 'off', no: 'off', 0: 'off' }));

/** Patterns of the options that change nothing a script can observe. They are stored and read back. */
const HARMLESS_OPTIONS = [
  // The appearance of tmux's own interface.
  '.*-(style|colours?|format)|status.*|(pane|popup)-border-.*|window-status-.*|fill-character|set-titles.*',
  'display-(panes-)?time|message-limit|visual-.*|monitor-.*|(activity|bell|silence)-action|allow-rename',
  // Its keyboard, mouse, prompt and copy mode.
  'prefix2?|mouse|mode-keys|user-keys|(escape|repeat|assume-paste)-time|word-separators|wrap-search|copy-command',
  'editor|history-file|prompt-history-limit|lock-command|detach-on-destroy|aggressive-resize',
  // Terminal capabilities, which covey negotiates itself.
  'terminal-(features|overrides)|(extended|xterm)-keys|focus-events|set-clipboard|allow-passthrough',
];
const HARMLESS_OPTION = new RegExp(`^(${HARMLESS_OPTIONS.join('|')})$`);

/** Any other option may only be set to its default, which is how covey behaves. */
export function checkOptionSupport(name: string, value: string): void {
  if (IMPLEMENTED_OPTION.test(name) || HARMLESS_OPTION.test(name) || value === getDefaultValue(name)) return;
  if (name === 'window-size' && value === 'manual') return;
  throw createUnsupportedError(`${name} ${value}`);
}

/** Validates `value`, which toggles the option if it is undefined. `prefix` is prepended to text, for `-a`. */
export function normaliseOptionValue(
  name: string,
  value: string | undefined,
  currentValue: string | undefined,
  prefix: string,
): string {
  const choices = isBooleanOption(name) ? ['off', 'on'] : OPTION_CHOICES.get(name);
  const requireValid = (result: string | undefined | false, problem: string): string => {
    if (!result) throw new TmuxCommandError(`${problem}: ${value}`);
    return result;
  };
  if (value === undefined || (value === '' && isBooleanOption(name))) {
    if (!choices) throw new TmuxCommandError('empty value');
    return choices[1 - choices.indexOf(currentValue as string)] ?? (currentValue as string);
  }
  if (isBooleanOption(name)) return requireValid(BOOLEAN_VALUES.get(value.toLowerCase()), 'bad value');
  if (choices) return requireValid(choices.includes(value) && value, 'unknown value');
  if (name === 'default-shell')
    return requireValid(value.startsWith('/') && findExecutable(value, '') && value, 'not a suitable shell');
  if (name === 'default-size') return requireValid(/^\d+x\d+$/.test(value) && value, 'value is invalid');
  if (!/^\d+$/.test(getDefaultValue(name) ?? '') || /-pane-(width|height)$/.test(name)) return prefix + value;
  requireValid(/^-?\d+$/.test(value) && value, 'value is invalid');
  requireValid(Number(value) >= 0 && value, 'value is too small');
  return requireValid(Number(value) < 2 ** 31 && String(Number(value)), 'value is too large');
}
