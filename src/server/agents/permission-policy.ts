/** Prevents agents from answering permission dialogs, whichever method writes the keys. */

import { ApiError } from '../../protocol/errors.ts';
import { currentSender, type InputPolicy, type Sender } from '../pane/input.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { isAgentSender, recordDriver } from './attribution.ts';

// Escape and Ctrl-C, in the legacy, kitty and modifyOtherKeys encodings.
export const INTERRUPT_KEYS = /^(?:\x03|\x1b(?:\[(?:27(?:;1)?u|99;5u|27;5;99~))?)*$/;

/** Throws unless `sender` may grant a permission. */
export function checkMayApprove(session: Session, sender: Sender): void {
  if (session.settings.config.agents.may_answer_permissions || !isAgentSender(session, sender)) return;
  const isUnidentified = sender.origin !== 'agent' && !sender.peer.readAncestry();
  throw new ApiError(
    'permission_denied',
    isUnidentified
      ? 'the calling process cannot be identified, so it may not grant a permission; identifying it requires perl'
      : 'an agent may not grant a permission; it may only send esc or ctrl+c',
    'leave it to the user, who may set agents.may_answer_permissions',
  );
}

/** Any dialog of an agent whose reason is not 'question' may grant a permission. */
export function hasPermissionDialog({ status }: Pane): boolean {
  const { state, reason } = status.detectedStatus;
  return state === 'blocked' && (status.isAgent ? reason !== 'question' : reason === 'permission');
}

export function createPermissionPolicy(session: Session, pane: Pane): InputPolicy {
  return {
    checkWrite(source, hasEnter, data) {
      const sender = currentSender.getStore();
      if (!sender) return;
      if (source === 'user') {
        const isRestricted = pane.status.isAgent || hasPermissionDialog(pane) || pane.input.getControlError();
        if (isRestricted && !isAgentSender(session, sender)) return recordDriver(session, pane, sender, hasEnter);
        // An agent that claims the origin 'person' is restricted like any script.
        if (isRestricted) pane.input.checkControl();
      }
      if (INTERRUPT_KEYS.test(data)) return;
      if (pane.status.isAgent) pane.status.monitor.scan();
      if (hasPermissionDialog(pane)) checkMayApprove(session, sender);
      recordDriver(session, pane, sender, hasEnter);
    },
  };
}
