import * as z from 'zod';
import { parseKey } from '../screen/input/key.ts';
import {
  ACTION_NAMES,
  ACTIONS,
  type Action,
  type Binding,
  expandKeyRange,
  formatChord,
  isIndexedAction,
  listConfiguredBindings,
  listPrefixes,
  parseChord,
} from './bindings.ts';

const formatInvalidKeyError = ({ input }: { input: unknown }): string =>
  `${JSON.stringify(input)} is not a key; write it like "ctrl+a", "prefix+v" or "prefix+shift+tab"`;
const ChordText = z.string().refine((text) => text === '' || parseChord(text), { error: formatInvalidKeyError });
const Chords = z.union([ChordText, z.array(ChordText)]);
const RangeText = z.string().refine((text) => text === '' || parseChord(expandKeyRange(text)?.[0]?.text ?? text), {
  error: ({ input }) => `${JSON.stringify(input)} is not a key or a range; write it like "alt+1" or "prefix+1..9"`,
});
const IndexedChords = z.union([RangeText, z.array(RangeText)]);
const PrefixText = z.string().refine(parseKey, { error: formatInvalidKeyError });
const PopupExtent = z.union([z.int().min(1).max(2000), z.string().regex(/^(100|[1-9]\d?)%$/, 'must be like "80%"')]);

const KeyCommand = z.strictObject({
  key: Chords.describe('The key, or a list of keys.'),
  type: z
    .enum(['shell', 'pane', 'popup', 'plugin_action'])
    .default('shell')
    .describe(
      'Where it runs: `shell` in the background, `pane` in a new split, `popup` over the panes; or a `plugin_action`.',
    ),
  command: z.string().min(1).describe('A shell command, or PLUGIN.ACTION.'),
  description: z.string().optional().describe('Its name in the help and the palette.'),
  width: PopupExtent.optional().describe("A popup's width, in cells or as a percentage. Unset, it is 90%."),
  height: PopupExtent.optional().describe("A popup's height, in the same form."),
});
export type KeyCommand = z.output<typeof KeyCommand>;

const actionOptions = Object.fromEntries(
  ACTION_NAMES.map((name) => {
    const { summary, keys } = ACTIONS[name];
    return [
      name,
      (isIndexedAction(name) ? IndexedChords : Chords)
        .optional()
        .meta({ description: `${summary}.`, default: keys.length === 1 ? keys[0] : keys }),
    ];
  }),
) as Record<Action, z.ZodOptional<typeof Chords>>;

const KeysTable = z.strictObject({
  preset: z
    .enum(['covey', 'tmux'])
    .default('covey')
    .describe("The keys of the actions that you do not set. `tmux` uses tmux's wherever the two differ."),
  prefix: z
    .union([PrefixText, z.array(PrefixText).min(1, 'must name a key')])
    .default('ctrl+b')
    .describe('Pressed before a `prefix+` key. Pressing it twice sends it to the pane. A list gives several.'),
  pass_through_programs: z
    .array(z.string())
    .default(['vi', 'vim', 'nvim', 'view', 'vimdiff', 'fzf'])
    .describe('Programs that receive the direct keys of the `focus_pane_*` actions, and `pass_through_keys`.'),
  pass_through_keys: z.array(ChordText).default([]).describe('More direct keys that those programs receive.'),
  ...actionOptions,
  command: z
    .array(KeyCommand)
    .default([])
    .meta({
      description: 'A key that runs a command of your own.',
      example: {
        key: 'prefix+alt+g',
        type: 'popup',
        command: 'lazygit',
        description: 'Git',
        width: '80%',
        height: '80%',
      },
    }),
});
export type Keys = z.output<typeof KeysTable>;

/** Herdr's settings for its navigate mode and its remote image paste. They are accepted, and `config check` lists them. */
export const INEFFECTIVE_KEY_SETTINGS = [
  'navigate_workspace_up',
  'navigate_workspace_down',
  'navigate_pane_left',
  'navigate_pane_down',
  'navigate_pane_up',
  'navigate_pane_right',
  'remote_image_paste',
];
const INDEXED_ACTIONS_BY_NAME = new Map<string, Action>([
  ['tabs', 'switch_tab'],
  ['workspaces', 'switch_workspace'],
  ['agents', 'focus_agent'],
]);

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Rewrites Herdr's older settings, `fullscreen` and `[keys.indexed]`. Invalid values are left for validation. */
export function normaliseKeysTable(value: unknown): unknown {
  if (!isTable(value)) return value;
  const { fullscreen, ...table } = value;
  for (const name of INEFFECTIVE_KEY_SETTINGS) delete table[name];
  if (fullscreen !== undefined) table.zoom = table.zoom === undefined ? fullscreen : [table.zoom, fullscreen].flat();
  const { indexed } = table;
  if (!isTable(indexed) || !Object.keys(indexed).every((name) => INDEXED_ACTIONS_BY_NAME.has(name))) return table;
  delete table.indexed;
  for (const [name, action] of INDEXED_ACTIONS_BY_NAME) {
    if (indexed[name]) table[action] = [table[action] ?? [], `${indexed[name]}+1..9`].flat();
  }
  return table;
}

function checkConflicts(keys: Keys, context: z.RefinementCtx): void {
  const getIssuePath = (binding: Binding): (string | number)[] =>
    'action' in binding ? [binding.action] : ['command', keys.command.indexOf(binding.command), 'key'];
  const prefixes = listPrefixes(keys);
  const bindingsByChord = new Map<string, Binding>();
  for (const binding of listConfiguredBindings(keys)) {
    const earlierBinding = bindingsByChord.get(formatChord(binding));
    if (!earlierBinding) bindingsByChord.set(formatChord(binding), binding);
    const conflictingSetting = prefixes.includes(binding.key)
      ? 'prefix'
      : earlierBinding && getIssuePath(earlierBinding)[0];
    if (!conflictingSetting) continue;
    context.addIssue({
      code: 'custom',
      path: getIssuePath(binding),
      message: `${binding.key} is taken by keys.${conflictingSetting}`,
    });
  }
}

export const KeysSection = z.preprocess(normaliseKeysTable, KeysTable.superRefine(checkConflicts));
