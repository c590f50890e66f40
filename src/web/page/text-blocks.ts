/** An agent's text as DOM text. */
import { classifyDiffLine } from '../../protocol/diff-lines.ts';
import { revealInvisibleCharacters } from '../../screen/wrap.ts';
import { createElement } from './dom.ts';

/** Each line is an element, so that a wrapped line can be told from two lines. */
export function drawCode(text: string, isDiff: boolean): HTMLElement {
  const root = createElement('div', 'code');
  for (const line of revealInvisibleCharacters(text).split('\n'))
    root.append(createElement('div', isDiff ? (classifyDiffLine(line) ?? '') : '', line));
  return root;
}

export const drawProse = (text: string, className = ''): HTMLElement =>
  createElement('p', `prose ${className}`.trim(), revealInvisibleCharacters(text.trimEnd()));
