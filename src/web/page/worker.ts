/** Shows push messages while the page is closed, and opens the page when a notification is clicked. */
import type { WebPushPayload } from '../../protocol/methods/web-push.ts';
import { buildPaneHash } from './pane-hash.ts';

interface ExtendableEvent {
  waitUntil(promise: Promise<unknown>): void;
}

declare const registration: ServiceWorkerRegistration;
declare const clients: {
  matchAll(options: object): Promise<{ focus(): Promise<unknown>; postMessage(hash: string): void }[]>;
  openWindow(url: string): Promise<unknown>;
};

async function openPage(hash: string): Promise<unknown> {
  const [page] = await clients.matchAll({ type: 'window', includeUncontrolled: true });
  page?.postMessage(hash);
  return page ? page.focus() : clients.openWindow(`/${hash}`);
}

// Safari ends the subscription of a worker that receives a message and shows nothing.
addEventListener('push', (event) => {
  const pushEvent = event as unknown as ExtendableEvent & { data: { json(): WebPushPayload } };
  const { title, body, pane_id, id } = pushEvent.data.json();
  pushEvent.waitUntil(registration.showNotification(title, { body, tag: id, data: buildPaneHash(pane_id) }));
});

addEventListener('notificationclick', (event) => {
  const clickEvent = event as unknown as ExtendableEvent & { notification: Notification };
  clickEvent.notification.close();
  clickEvent.waitUntil(openPage(clickEvent.notification.data));
});
