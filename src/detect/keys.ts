/** Classifies what is written to a pane by the effect that it can have on an agent. */

/** `report` is written by the terminal, not by a key: a reply to a query, a focus change or a mouse release. */
export type InputKind = 'report' | 'navigation' | 'enter' | 'cancel' | 'text' | 'delete' | 'other';

export const ENTER = /\r|\x1b\[13(;1)?u/;
export const PASTE_DELIMITER = /\x1b\[20[01]~/g;
const REPORT = /^\x1b(?:[\]P_].|\[[?>]|\[[IO]$|\[[\d;]+[Rnt]$|\[<[\d;]+m$|\[<35;|\[[\d:]+;\d+:3[u~A-H]$)/s;
/** Arrows, Home, End, Page Up, Page Down, Tab, ctrl+n, ctrl+p and the mouse wheel. */
const NAVIGATION =
  /^(?:\x1b[[O][\d;:]*[A-DFHZ]|\x1b\[[14-8](?:;[\d:]+)?~|\x1b\[(?:9(?:;\d)?|11[02];5)u|\x1b\[<6[4-7];[\d;]+M|[\t\x0e\x10])+$/;
const CANCEL = /^(?:\x1b{1,2}|\x03|\x1b\[(?:27(?:;1)?|99;5)u)$/;
const DELETE = /^(?:[\x7f\x08\x15\x17]|\x1b\[127u)+$/;
const TEXT = /^(?:\x1b\[200~|[^\x00-\x1f\x7f])/;

export function classifyInput(data: string): InputKind {
  if (REPORT.test(data)) return 'report';
  // A carriage return inside a bracketed paste is text.
  if (ENTER.test(data.slice(data.lastIndexOf('\x1b[201~') + 1))) return 'enter';
  if (NAVIGATION.test(data)) return 'navigation';
  if (CANCEL.test(data)) return 'cancel';
  if (DELETE.test(data)) return 'delete';
  return TEXT.test(data) ? 'text' : 'other';
}
