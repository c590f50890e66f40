/** The actions on the history of the popup, or else of the focused pane. */
import type { Action } from '../../config/bindings.ts';
import { createKey } from '../../screen/input/key.ts';
import type { App } from '../app.ts';
import { copyOutput } from '../history/prompts.ts';
import { pickLink } from '../overlays/link-hints.ts';
import { editHistory } from './external-programs.ts';

const createCopyModeHandler =
  (keyName: string) =>
  async ({ historyViews }: App, paneId: string): Promise<void> => {
    const { scrollback, copyMode } = await historyViews.enterCopyMode(paneId);
    return copyMode.handleKey(scrollback, createKey(keyName));
  };

export const HISTORY_HANDLERS = {
  copy_mode: ({ historyViews }, paneId) => historyViews.enterCopyMode(paneId),
  scroll_up: ({ historyViews, connection }, paneId) =>
    historyViews.scroll(paneId, 1 - connection.getScreen(paneId).rows),
  search_history: createCopyModeHandler('?'),
  previous_prompt: createCopyModeHandler('['),
  next_prompt: createCopyModeHandler(']'),
  copy_output: (app, paneId) =>
    copyOutput(
      {
        listCommands: () => app.historyViews.listCommands(paneId),
        copy: (text) => app.copyText(text),
        showNotice: (text) => app.toasts.showNotice(text),
      },
      app.historyViews.createScrollback(paneId).transcript,
      Number.POSITIVE_INFINITY,
    ),
  pick_link: pickLink,
  paste: ({ lastCopied, input, toasts }) =>
    lastCopied ? input.keyboard.paste(lastCopied) : toasts.showNotice('Nothing has been copied'),
  edit_scrollback: editHistory,
} satisfies Partial<Record<Action, (app: App, paneId: string) => unknown>>;
