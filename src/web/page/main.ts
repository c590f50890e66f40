import { formatAttentionCount, joinLabelParts } from '../../protocol/naming.ts';
import { createElement, setText, toastContainer } from './dom.ts';
import { Inbox } from './inbox.ts';
import { Model } from './model.ts';
import { startNotifications } from './notifications.ts';
import { Terminal } from './terminal.ts';

const BANNERS = {
  live: '',
  connecting: 'Connecting…',
  stopped: 'The server is not running. Waiting for it…',
  revoked: 'This link has been revoked. Run “covey web link” to get a new one.',
};

const model = new Model();
const banner = Object.assign(createElement('p', 'banner'), { role: 'alert' });
const title = createElement('h1');
const subtitle = createElement('small');
const header = createElement('header', '', createElement('span', 'who', title, subtitle), startNotifications(model));
const main = createElement('main', '', createElement('p', 'empty', 'Choose a pane to see it live.'));
const columns = createElement('div', 'columns', createElement('aside', '', header, new Inbox(model).root), main);
let terminal: Terminal | undefined;

function renderPage(): void {
  const { connection, openPaneId, readOnly, state } = model;
  const waitingCount = model.panesNeedingAttention.length;
  setText(banner, BANNERS[connection.status]);
  setText(title, waitingCount > 0 ? formatAttentionCount(waitingCount) : 'Inbox');
  setText(
    subtitle,
    joinLabelParts('covey', state?.session.replace(/^(default|socket-\w+)$/, ''), state && readOnly && 'read-only'),
  );
  document.title = waitingCount > 0 ? `(${waitingCount}) covey` : 'covey';
  Object.assign(document.body.dataset, { link: connection.status, readOnly, paneOpen: openPaneId !== undefined });
  if (connection.status === 'revoked') columns.remove();
  if (terminal?.paneId !== openPaneId) {
    terminal?.close();
    terminal = openPaneId ? new Terminal(model, openPaneId) : undefined;
    if (terminal) main.append(terminal.root);
  }
  terminal?.render();
}

document.body.replaceChildren(banner, columns, toastContainer);
model.changed.on(renderPage);
model.framesApplied.on(() => terminal?.renderScreen());
// Safari overlays its on-screen keyboard on the page instead of resizing the page.
visualViewport?.addEventListener('resize', () => {
  if (visualViewport?.scale !== 1) return;
  document.body.style.height = `${visualViewport.height}px`;
  scrollTo(0, 0);
});
renderPage();
