/** Short messages in the top right corner that expire after a timeout. */
import { Timer } from '../../base/clock.ts';
import { getErrorMessage } from '../../base/text.ts';
import { getConfigDirectory, getConfigPath } from '../../host/fs/paths.ts';
import type { Alert } from '../../protocol/view.ts';
import type { App } from '../app.ts';
import type { ServerConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createSpan, measureSpans, wrapText } from '../draw/spans.ts';
import type { Colour } from '../draw/theme.ts';

interface Toast {
  /** A toast replaces an earlier one with the same key. */
  key: string;
  title: string;
  body?: string;
  colour: Colour;
  paneId?: string | undefined;
  connection?: ServerConnection;
  /** Set for a message sent by a program, which may not appear on the pane's screen. */
  isMessage?: boolean;
}

const NOTICE_MS = 2000;
const ALERT_MS = 6000;
const MAX_VISIBLE_TOASTS = 3;
const MAX_WIDTH = 56;
const MAX_BODY_LINES = 5;
const ALERT_COLOURS: Record<Alert['kind'], Colour> = {
  blocked: 'blocked',
  failed: 'blocked',
  reminder: 'blocked',
  finished: 'done',
  message: 'accent',
};

export class Toasts {
  private visibleToasts: (Toast & { dismiss(): void })[] = [];

  /** A short notice for the top row, where it covers no pane. */
  noticeText: string | undefined;
  private readonly noticeTimer: Timer;

  constructor(private readonly app: App) {
    this.noticeTimer = new Timer(app.clock, () => this.showNotice(undefined));
    app.scope.add(() => this.noticeTimer.cancel());
  }

  showNotice(text: string | undefined): void {
    this.noticeText = text;
    if (text && !this.app.scope.disposed) this.noticeTimer.restart(NOTICE_MS);
    this.app.display.redraw();
  }

  showError(error: unknown): void {
    this.showToast({ key: 'error', title: 'Action failed', body: getErrorMessage(error), colour: 'blocked' }, ALERT_MS);
  }

  showPluginKeyProblems(): void {
    const body = this.app.settings.pluginKeyProblems[0]?.replace(`${getConfigDirectory()}/`, '');
    if (body)
      this.showToast({ key: 'plugin keys', title: "A plugin's key is not bound", body, colour: 'blocked' }, ALERT_MS);
  }

  showAlert(connection: ServerConnection, { id, kind, title, body, pane_id: paneId }: Alert): void {
    const isMessage = kind === 'message';
    if (!isMessage && connection === this.app.connection && paneId === this.app.connection.focusedPane?.pane_id) return;
    // The server has read the same settings file, and this client already displays the error.
    if (title === 'Settings' && body.startsWith(getConfigPath())) return;
    this.showToast(
      {
        key: `alert ${connection.host} ${paneId ?? id}`,
        connection,
        title,
        body,
        colour: ALERT_COLOURS[kind],
        paneId,
        isMessage,
      },
      ALERT_MS,
    );
  }

  /** Dismisses the status alerts whose pane satisfies `matchesPane`. */
  dismissAlerts(matchesPane: (paneId: string, connection?: ServerConnection) => boolean): void {
    for (const { paneId, connection, isMessage, dismiss } of this.visibleToasts)
      if (paneId && !isMessage && matchesPane(paneId, connection)) dismiss();
  }

  draw(canvas: Canvas): void {
    const { connection, settings, regions, overlay } = this.app;
    const settingsError = settings.loadError?.replace(`${getConfigDirectory()}/`, '');
    const persistentToasts: Omit<Toast, 'key'>[] = [];
    if (connection.isStale)
      persistentToasts.push({
        title: `${connection.host ? this.app.hosts.getName(connection) : 'The server'} is not responding`,
        body: [
          `Input is dropped until it reconnects. ${settings.formatActionKey('detach')} detaches.`,
          connection.needsUserAction && 'Enter connects now.',
          connection.lastError && `(${getErrorMessage(connection.lastError)})`,
        ]
          .filter(Boolean)
          .join(' '),
        colour: 'working',
      });
    if (settingsError) persistentToasts.push({ title: 'Settings not applied', body: settingsError, colour: 'blocked' });

    let top = regions.paneArea.y;
    const maxTextWidth = Math.min(MAX_WIDTH, canvas.bounds.width) - 4;
    for (const { title, body = '', colour, paneId, connection: toastConnection = connection } of [
      ...persistentToasts,
      ...this.visibleToasts.filter((toast) => !overlay || !toast.paneId),
    ]) {
      const lines = [
        createBoldSpan(title, colour),
        ...wrapText(body, maxTextWidth, MAX_BODY_LINES).map((line) => createSpan(line)),
      ];
      const width = Math.min(maxTextWidth, Math.max(...lines.map((line) => measureSpans([line]))));
      const height = lines.length + 2;
      if (top + height > canvas.bounds.height) return;
      const area = canvas.drawPanel({ right: 0, top, width: width + 4, height }, { bg: 'dialog', border: colour });
      const onClick = (): Promise<void> => this.app.hosts.show(toastConnection, paneId);
      for (const [row, line] of lines.entries())
        canvas.drawLine({ ...area, x: area.x + 1, width }, row, [line], { onClick });
      top += height;
    }
  }

  private showToast(toast: Toast, durationMs: number): void {
    const { clock, scope, display } = this.app;
    this.visibleToasts.find(({ key }) => key === toast.key)?.dismiss();
    if (this.visibleToasts.length >= MAX_VISIBLE_TOASTS) this.visibleToasts[0]?.dismiss();
    const dismiss = (): void => {
      cancel();
      this.visibleToasts = this.visibleToasts.filter(({ key }) => key !== toast.key);
      display.redraw();
    };
    const cancel = scope.add(clock.after(durationMs, dismiss));
    this.visibleToasts.push({ ...toast, dismiss });
    display.redraw();
  }
}
