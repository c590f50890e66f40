/** Everything that is served over HTTP. */

import { createHash } from 'node:crypto';
import { ICON_PNG_BASE64, ICON_SIZE } from './icon.precomputed.ts';
import gate from './page/gate.ts?page';
import script from './page/main.ts?page';
import style from './page/style.css?page';
import worker from './page/worker.ts?page';

export interface StaticFile {
  type: string;
  body: string | Buffer;
}

const BOOTSTRAP_STYLE =
  ':root{color-scheme:dark light}#gate{font:1rem/1.5 system-ui;margin:30vh auto;max-width:20rem}#gate input{box-sizing:border-box;font:inherit;margin-top:1rem;padding:.6rem;width:100%}';

/** The only page served without a token. A link's token is in the URL fragment, so a script must read and send it. */
export const BOOTSTRAP_PAGE: StaticFile = {
  type: 'text/html',
  body: `<!doctype html><html lang="en"><meta charset="utf-8"><title>covey</title>
<meta name="viewport" content="width=device-width,initial-scale=1,viewport-fit=cover,interactive-widget=resizes-content">
<link rel="icon" href="data:,"><style>${BOOTSTRAP_STYLE}</style><body><p id="gate"></p><script>${gate}</script></html>`,
};

const APP_MANIFEST = {
  id: '/',
  name: 'covey',
  start_url: '/',
  scope: '/',
  display: 'standalone',
  background_color: '#13141c',
  theme_color: '#13141c',
  // Inline, because a URL would need the token.
  icons: [
    {
      src: `data:image/png;base64,${ICON_PNG_BASE64}`,
      sizes: `${ICON_SIZE}x${ICON_SIZE}`,
      type: 'image/png',
      purpose: 'any maskable',
    },
  ],
};

export const FILES = new Map<string, StaticFile>([
  ['/page.js', { type: 'text/javascript', body: script }],
  ['/page.css', { type: 'text/css', body: style }],
  ['/worker.js', { type: 'text/javascript', body: worker }],
  ['/app.webmanifest', { type: 'application/manifest+json', body: JSON.stringify(APP_MANIFEST) }],
  ['/icon.png', { type: 'image/png', body: Buffer.from(ICON_PNG_BASE64, 'base64') }],
]);

const formatCspHash = (inlineSource: string): string =>
  `'sha256-${createHash('sha256').update(inlineSource).digest('base64')}'`;

export const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    `script-src 'self' ${formatCspHash(gate)}`,
    `style-src 'self' ${formatCspHash(BOOTSTRAP_STYLE)}`,
    "connect-src 'self'",
    "img-src 'self' data:",
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};
