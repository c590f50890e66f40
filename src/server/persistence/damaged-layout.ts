/** Masks the possible secrets in a layout file that cannot be parsed. */

import { readFileSync } from 'node:fs';
import { writeFileAtomically } from '../../host/fs/files.ts';

/** Each pattern matches without context, because damage can invert which quotes open a string. */
const RETAINED_PATTERNS = [
  /"(id|label|name|title|cwd|profile|direction|checkout_path|repo_root|repo_name)":"([^"\\\p{Cc}]|\\.)*"(?=[,}])/u,
  // A conversation id.
  /"(--resume|resume|--session)","[\w-]+"/,
  /"(w\w{1,4}(:[pt]\w{1,4})?|term_\w+)"/,
  /"[\w/:.-]+":(-?[\d.]+(?=[,}])|true|false|null)?/,
  /["{}[\],\n]/,
];
const TOKEN_PATTERN = new RegExp(`(${RETAINED_PATTERNS.map(({ source }) => source).join('|')})|.`, 'gsu');

/** Retains the structure, keys, numbers, names, directories and conversation ids. Other characters become `*`. */
export function maskDamagedLayout(path: string): void {
  const text = readFileSync(path, 'utf8');
  const hasOtherVersion = /^\{"version":(?!1\b)\d/.test(text);
  if (hasOtherVersion || !/"(env|argv|offer)"/.test(text)) return;
  const maskedText = text.replace(TOKEN_PATTERN, (_, retainedText?: string) => retainedText ?? '*');
  if (maskedText !== text) writeFileAtomically(path, maskedText);
}
