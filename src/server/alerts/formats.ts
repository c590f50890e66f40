/** The alert state that survives a crash. It contains pane text, so all of it is encrypted. */
import * as s from '../../base/schema.ts';
import type { Alert } from '../../protocol/view.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import { NOTICE_RECORD, PUSH_RECORD } from '../persistence/record-types.ts';
import type { Feature } from '../session/feature.ts';
import type { Message } from './push/formats.ts';

export interface RaisedNotice extends Pick<Alert, 'kind' | 'title' | 'body'> {
  id: string;
  terminalId?: string;
  sound?: boolean;
  /** The id of the alert that delivered the notice. Absent while the notice is buffered. */
  alertId?: number;
}

const STORED_KINDS: Record<Alert['kind'], string> = {
  blocked: 'blocked',
  reminder: 'reminder',
  finished: 'finished',
  failed: 'failed',
  message: 'message',
};

export const NOTICE_FORMAT = {
  name: NOTICE_RECORD.name,
  schema: s.object<RaisedNotice>({
    id: ['id', s.string],
    kind: ['kind', s.enumeration(STORED_KINDS)],
    title: ['title', s.string],
    body: ['body', s.string],
    terminalId: ['terminalId', s.optionalString],
    sound: ['sound', s.optionalBoolean],
    alertId: ['alertId', s.optionalNumber],
  }),
};

export const PUSH_FORMAT = {
  name: PUSH_RECORD.name,
  schema: s.object<Message>({
    id: ['id', s.string],
    event: ['event', s.enumeration({ ...STORED_KINDS, test: 'test' })],
    time: ['time', s.string],
    session: ['session', s.string],
    title: ['title', s.string],
    body: ['body', s.string],
    pane_id: ['paneId', s.optionalString],
    link: ['link', s.optionalString],
  }),
};

interface PaneAlertState {
  /** Set while the pane is blocked. */
  isBlockNotified?: boolean;
  /** The notices to withdraw once the user has dealt with the pane. */
  activeNoticeIds?: string[];
  /** A terminal notification that is waiting for the status change that it describes. */
  pendingMessage?: string;
}

export const getAlertState = definePaneState<PaneAlertState>({});

const fields = createFieldFactory<Pane, PaneAlertState>(getAlertState);
export const alertsFeature: Feature = {
  fields: {
    pane: [
      fields.defineProperty('crash', 'isBlockNotified', s.optionalBoolean, 'isBlockNotified'),
      fields.defineProperty('crash', 'activeNoticeIds', s.optional(s.strings), 'activeNoticeIds'),
      fields.defineProperty('crash', 'pendingMessage', s.optionalString, 'pendingMessage'),
    ],
  },
};
