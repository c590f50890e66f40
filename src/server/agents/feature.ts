import { currentSender } from '../pane/input.ts';
import type { Pane } from '../pane/pane.ts';
import type { Feature } from '../session/feature.ts';
import { ATTRIBUTION_FIELDS, recordDriver } from './attribution.ts';
import { DIALOGS_READ_FIELD, recordDialogRead } from './dialogs-read.ts';
import { trackDrift } from './drift.ts';
import { FIRST_PROMPT_FIELD } from './first-prompt.ts';
import { findFocusError, trackKeyboardFocus } from './keyboard-focus.ts';
import { createPermissionPolicy } from './permission-policy.ts';
import { createDraftError, NOTHING_WRITTEN } from './prompt.ts';
import { checkAgentUnblocked, pasteAndPressEnter, refreshPaneStatus } from './submit.ts';
import { readTranscript, trackUserScrolling } from './transcript.ts';

/** An agent treats an Enter that arrives with a paste as part of it, and an Enter in a dialog would approve. */
const sendCommandToAgent = (pane: Pane, text = ''): Promise<void> =>
  pane.input.writes.run(async () => {
    await refreshPaneStatus(pane);
    checkAgentUnblocked(pane, NOTHING_WRITTEN);
    const error = findFocusError(pane, NOTHING_WRITTEN) ?? (pane.input.hasDraft ? createDraftError() : undefined);
    if (error) throw error;
    if (text) await pane.input.runWithUserInputDeferred(() => pasteAndPressEnter(pane, text));
    else pane.input.pressKeys(['enter']);
  });

export const agentsFeature: Feature = {
  fields: { pane: [DIALOGS_READ_FIELD, FIRST_PROMPT_FIELD, ...ATTRIBUTION_FIELDS] },
  initPane: (pane, session) => {
    trackKeyboardFocus(pane);
    trackDrift(pane);
    trackUserScrolling(pane);
    pane.started.on(() => {
      const sender = currentSender.getStore();
      if (sender) recordDriver(session, pane, sender, false);
    });
    pane.input.policies.push(createPermissionPolicy(session, pane), {
      handleInput: (_, { text, isCommand }) =>
        isCommand && pane.status.isAgent && !pane.foreground.isShell && !pane.jobControl.mayBeSuspended
          ? sendCommandToAgent(pane, text)
          : undefined,
    });
  },
  recordRead: recordDialogRead,
  readLines: readTranscript,
};
