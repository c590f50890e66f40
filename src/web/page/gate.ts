/** Removes the token from the URL and uses it to load the page. */
import { ACCESS_HEADER, TOKEN_KEY } from '../wire.ts';
import { buildAssetUrl, getStoredToken, getUrlToken, READ_ONLY_TOKEN_KEY } from './token.ts';

const RETRY_MS = 2000;
const gate = document.getElementById('gate') as HTMLElement;

function loadResource(element: HTMLElement): Promise<unknown> {
  return new Promise((onload, onerror) => document.head.append(Object.assign(element, { onload, onerror })));
}

const createLink = async (rel: string, file: string): Promise<HTMLElement> =>
  Object.assign(document.createElement('link'), { rel, href: await buildAssetUrl(file) });

/** An app on the Home Screen of iOS has storage of its own and no address bar, so the link can be pasted. */
function askForLink(): void {
  const field = Object.assign(document.createElement('input'), {
    type: 'password',
    placeholder: 'Or paste the link here',
    autocomplete: 'off',
  });
  field.oninput = () => {
    const token = /#token=[\w-]{32}/.exec(field.value)?.[0];
    if (token) location.hash = token;
  };
  gate.replaceChildren('This page needs a current link. Run “covey web link” to get one.', field);
}

async function loadPage(): Promise<void> {
  const token = getStoredToken();
  if (!token) return askForLink();
  const { ok, status, headers } = await fetch(await buildAssetUrl('page.css'), { method: 'HEAD' });
  if (status === 401) {
    sessionStorage.removeItem(TOKEN_KEY);
    for (const key of [TOKEN_KEY, READ_ONLY_TOKEN_KEY])
      if (localStorage.getItem(key) === token) localStorage.removeItem(key);
    return askForLink();
  }
  if (!ok) throw new Error(`HTTP ${status}`);
  // Persisted only after the server has accepted it, so that an invalid token cannot overwrite a valid one.
  localStorage.setItem(headers.get(ACCESS_HEADER) === 'full' ? TOKEN_KEY : READ_ONLY_TOKEN_KEY, token);
  await loadResource(await createLink('stylesheet', 'page.css'));
  await loadResource(Object.assign(document.createElement('script'), { src: await buildAssetUrl('page.js') }));
  document.head.append(
    await createLink('manifest', 'app.webmanifest'),
    await createLink('apple-touch-icon', 'icon.png'),
  );
}

/** Only a refusal of the token discards it. Any other failure is retried. */
function loadWithRetries(): void {
  loadPage().catch(() => {
    gate.replaceChildren('The page could not be loaded. Retrying…');
    setTimeout(loadWithRetries, RETRY_MS);
  });
}

const urlToken = getUrlToken();
if (urlToken) {
  sessionStorage.setItem(TOKEN_KEY, urlToken);
  history.replaceState(null, '', '/');
}
addEventListener('hashchange', () => getUrlToken() && location.reload());
loadWithRetries();
