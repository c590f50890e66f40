import type { Action } from '../../config/bindings.ts';

/** Other usual terms for words in an action's name, including those of tmux and zellij. */
const SYNONYMS: Record<string, string> = {
  close: 'kill delete',
  tab: 'window',
  new: 'create',
  previous: 'back',
  workspace: 'project session',
  worktree: 'branch checkout',
  detach: 'quit exit disconnect',
  zoom: 'maximize maximise fullscreen',
  settings: 'config preferences options',
  help: 'shortcuts bindings keyboard',
  scrollback: 'history buffer',
  diff: 'review changes',
  land: 'pr push rebase commit',
  prune: 'clean delete',
  mute: 'silence',
  guard: 'lock protect',
  picker: 'choose switch',
  search: 'find grep',
  conversation: 'transcript',
  inbox: 'approve answer permission',
  scratch: 'floating dropdown terminal',
  synchronize: 'synchronise broadcast',
  link: 'url hash hints',
  status: 'bar line',
  direct: 'passthrough vim fzf',
};

export const getActionAlias = (action: Action): string => {
  const words = action.split('_');
  return [...words, ...words.flatMap((word) => SYNONYMS[word] ?? [])].join(' ');
};
