import { getErrorMessage } from '../../base/text.ts';
import type { Alert } from '../../protocol/view.ts';
import { createButton, showError, showToast } from './dom.ts';
import type { Model } from './model.ts';
import { buildPaneHash } from './pane-hash.ts';
import { buildAssetUrl, getStoredToken } from './token.ts';

const isSupported = 'Notification' in window && 'serviceWorker' in navigator;

/** Safari on iOS offers notifications only to an app on the Home Screen. */
const needsInstallation = !isSupported && 'standalone' in navigator && !navigator.standalone;

async function registerWorker(): Promise<ServiceWorkerRegistration> {
  await navigator.serviceWorker.register(await buildAssetUrl('worker.js'));
  return navigator.serviceWorker.ready;
}

const encodeBase64Url = (bytes: ArrayBuffer | null): string =>
  btoa(String.fromCharCode(...new Uint8Array(bytes ?? new ArrayBuffer(0))))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');

/** Repeated at each connection, because a browser may replace its subscription and a revocation ends all of them. */
async function subscribeToPush({ connection }: Model): Promise<void> {
  const [{ pushManager }, { public_key }] = await Promise.all([
    registerWorker(),
    connection.call('web_push.get_key', {}),
  ]);
  const existing = await pushManager.getSubscription();
  if (existing && encodeBase64Url(existing.options.applicationServerKey) !== public_key) await existing.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: public_key });
  const [p256dh, auth] = [encodeBase64Url(subscription.getKey('p256dh')), encodeBase64Url(subscription.getKey('auth'))];
  await connection.call('web_push.subscribe', { endpoint: subscription.endpoint, p256dh, auth });
}

async function explainInstallation(): Promise<void> {
  await navigator.clipboard.writeText(`${location.origin}/#token=${getStoredToken()}`);
  showToast('The link is copied. Choose Share, then Add to Home Screen, open the app and paste the link.');
}

async function showNotification({ title, body, pane_id }: Alert): Promise<void> {
  const worker = await registerWorker();
  await worker.showNotification(title, { body, data: buildPaneHash(pane_id) });
}

async function closeResolvedNotifications(model: Model): Promise<void> {
  const notifications = (await (await navigator.serviceWorker.getRegistration())?.getNotifications()) ?? [];
  const resolvedPanes = model.panes.filter((pane) => pane.agent_status === 'working' || pane.agent_status === 'idle');
  for (const notification of notifications)
    if (resolvedPanes.some(({ pane_id }) => buildPaneHash(pane_id) === notification.data)) notification.close();
}

/** Subscribes to Web Push, or else forwards alerts to the browser as notifications. Returns the button that requests permission. */
export function startNotifications(model: Model): HTMLElement {
  const isAllowed = (): boolean => isSupported && Notification.permission === 'granted';
  let hasPush = false;
  const enablePush = async (): Promise<void> => {
    if (!isAllowed() || model.readOnly) return;
    await subscribeToPush(model);
    hasPush = true;
  };
  const permissionButton = createButton('quiet', 'Notify me', async () => {
    if (needsInstallation) return explainInstallation();
    permissionButton.hidden = (await Notification.requestPermission()) !== 'default';
    await enablePush().catch((error) =>
      showError(`Notifications come only while this page is open: ${getErrorMessage(error)}`),
    );
  });
  permissionButton.hidden = !needsInstallation && (!isSupported || Notification.permission !== 'default');
  // Without a push service, the open page still notifies.
  model.connection.on('link.up', () => void enablePush().catch(() => {}));

  model.connection.on('view.alert', ({ alert, announce }) => {
    const showAlertToast = (): void =>
      showToast(alert.kind === 'message' ? `${alert.title}: ${alert.body}` : alert.title);
    const isInView = !document.hidden && document.hasFocus();
    if (announce && isAllowed() && !isInView && !hasPush) showNotification(alert).catch(showAlertToast);
    else if (model.openPaneId || alert.kind === 'message') showAlertToast();
  });
  if (!isSupported) return permissionButton;
  let waitingCount = 0;
  model.changed.on(() => {
    const { length } = model.panesNeedingAttention;
    if (length < waitingCount && isAllowed()) void closeResolvedNotifications(model);
    waitingCount = length;
  });
  navigator.serviceWorker.onmessage = ({ data }) => {
    location.hash = data;
  };
  return permissionButton;
}
