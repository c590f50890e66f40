// Numbers in ids are bijective base 32, as in Herdr: the tenth pane is `w1:pA`.
const DIGITS = '123456789ABCDEFGHJKMNPQRSTVWXYZ0';

export function encodeNumber(value: number): string {
  let text = '';
  for (let remaining = value; remaining > 0; remaining = Math.floor((remaining - 1) / DIGITS.length)) {
    text = DIGITS.charAt((remaining - 1) % DIGITS.length) + text;
  }
  return text;
}

export const decodeNumber = (text: string): number =>
  [...text].reduce((value, digit) => value * DIGITS.length + DIGITS.indexOf(digit) + 1, 0);

export const formatWorkspaceId = (number: number): string => `w${encodeNumber(number)}`;
export const formatTabId = (workspace: string, number: number): string => `${workspace}:t${encodeNumber(number)}`;
export const formatPaneId = (workspace: string, number: number): string => `${workspace}:p${encodeNumber(number)}`;
