/** Delivers one server's alerts as toasts and as desktop or terminal notifications on the client's machine. */

import { toSingleLine } from '../base/text.ts';
import { notifyDesktop } from '../host/system/notifier.ts';
import { needsUserAttention } from '../protocol/status.ts';
import type { Alert } from '../protocol/view.ts';
import type { App } from './app.ts';
import type { ServerConnection } from './connection.ts';
import type { TerminalTraits } from './terminal/traits.ts';

const MAX_FIELD_LENGTH = 200;
// A semicolon would start another field, or one of ConEmu's OSC 9 commands.
const sanitiseField = (text: string): string => toSingleLine(text, MAX_FIELD_LENGTH).replaceAll(';', ',');

function encodeNotification({ id, title, body }: Alert, terminalName: string): string {
  if (/kitty/i.test(terminalName)) {
    return `\x1b]99;i=covey${id}:d=0;${sanitiseField(title)}\x1b\\\x1b]99;i=covey${id}:p=body;${sanitiseField(body)}\x1b\\`;
  }
  if (/foot|rxvt|vte|wezterm|ghostty|konsole/i.test(terminalName)) {
    return `\x1b]777;notify;${sanitiseField(title)};${sanitiseField(body)}\x1b\\`;
  }
  return `\x1b]9;${sanitiseField(body ? `${title}: ${body}` : title)}\x1b\\`;
}

/** Encodes `alert` as the terminal's notification sequence, followed by a bell for terminals that support none. */
function encodeAlert(alert: Alert, { name, isInTmux }: Pick<TerminalTraits, 'name' | 'isInTmux'>): string {
  const sequence = encodeNotification(alert, name);
  return `${isInTmux ? `\x1bPtmux;${sequence.replaceAll('\x1b', '\x1b\x1b')}\x1b\\` : sequence}\x07`;
}

export function subscribeToAlerts(app: App, connection: ServerConnection): void {
  const { terminal, settings, hosts } = app;
  /** The active desktop notification of each pane, with the function that withdraws it. */
  const activeNotifications = new Map<string | undefined, { alert: Alert; withdraw(): void }>();
  const withdrawNotification = (paneId: string | undefined): void => {
    activeNotifications.get(paneId)?.withdraw();
    activeNotifications.delete(paneId);
  };
  const showDesktopNotification = async (alert: Alert): Promise<boolean> => {
    const notification = notifyDesktop({
      ...alert,
      urgent: alert.kind === 'blocked' || alert.kind === 'reminder',
      sound: settings.config.notifications.sound,
      env: process.env,
      onClick: () => app.input.enqueue(() => hosts.show(connection, alert.pane_id)),
    });
    withdrawNotification(alert.pane_id);
    activeNotifications.set(alert.pane_id, { alert, withdraw: notification.close });
    return (await notification.shown) || activeNotifications.get(alert.pane_id)?.alert !== alert;
  };

  connection.alerts.on(async ({ alert: receivedAlert, announce }) => {
    const isRemote = connection.host !== undefined;
    const alert = isRemote
      ? { ...receivedAlert, title: `${hosts.getName(connection)}: ${receivedAlert.title}` }
      : receivedAlert;
    if (alert.pane_id) app.focusHistory.lastAlertTarget = { connection, paneId: alert.pane_id };
    app.toasts.showAlert(connection, alert);
    if (!announce || (isRemote && !settings.config.notifications.enabled)) return;
    // A local server has already attempted the desktop notification.
    if (isRemote && !terminal.traits.isRemote && (await showDesktopNotification(alert))) return;
    terminal.writeOutOfBand(encodeAlert(alert, terminal.traits));
  });
  connection.changed.on(() => {
    for (const [paneId, { alert }] of activeNotifications) {
      if (alert.kind !== 'message' && !needsUserAttention(connection.findPane(paneId)?.agent_status ?? 'done'))
        withdrawNotification(paneId);
    }
  });
  app.scope.add(() => {
    for (const paneId of activeNotifications.keys()) withdrawNotification(paneId);
  });
}
