import { TOKEN_KEY } from '../wire.ts';

/** A read-only link is stored apart, so that it never replaces a full one. */
export const READ_ONLY_TOKEN_KEY = `${TOKEN_KEY}-read-only`;

/** A tab keeps the token it was opened with. A new tab, such as one opened by a push message, uses the stored token. */
export const getStoredToken = (): string =>
  sessionStorage.getItem(TOKEN_KEY) ??
  localStorage.getItem(TOKEN_KEY) ??
  localStorage.getItem(READ_ONLY_TOKEN_KEY) ??
  '';

export const getUrlToken = (): string | null => new URLSearchParams(location.hash.slice(1)).get('token');

export async function buildAssetUrl(file: string): Promise<string> {
  const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(getStoredToken()));
  return `/${file}?key=${Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}
