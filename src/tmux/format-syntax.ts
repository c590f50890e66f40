/** Splits the body of a `#{...}` expression into its modifiers and operands. */

export interface Modifier {
  name: string;
  args: string[];
}

const PLAIN_MODIFIER = /^(?:\|\||&&|[!=<>]=|[labcdnwETSWP<>])(?=[;:])/;
const MODIFIERS_WITH_ARGS = 'mCNst=peq';

/** Returns the index of the first of `characters` at or after `start` that is outside any nested `#{}`, or -1. */
export function findTopLevelIndex(text: string, characters: string, start = 0): number {
  for (let index = start, depth = 0; index < text.length; index++) {
    if (text[index] === '#' && '{,#}:'.includes(text[index + 1] ?? ' ')) depth += text[++index] === '{' ? 1 : 0;
    else if (depth === 0 && characters.includes(text[index] as string)) return index;
    else if (text[index] === '}') depth--;
  }
  return -1;
}

export function splitAtComma(text: string): [string, string | undefined] {
  const commaIndex = findTopLevelIndex(text, ',');
  return commaIndex < 0 ? [text, undefined] : [text.slice(0, commaIndex), text.slice(commaIndex + 1)];
}

/** `text` is empty, a single argument as in `=5`, or arguments that each follow a delimiter as in `s/a/b/`. */
function splitModifierArgs(text: string): string[] {
  const [delimiter = ''] = text;
  if (!/[^\w\s-]/.test(delimiter)) return text ? [text] : [];
  const args: string[] = [];
  for (let start = 1; start < text.length;) {
    const end = findTopLevelIndex(text + delimiter, delimiter, start);
    if (end < 0) break;
    args.push(text.slice(start, end));
    start = end + 1;
  }
  return args;
}

export function parseExpression(body: string): { modifiers: Modifier[]; operand: string } {
  const modifiers: Modifier[] = [];
  for (let start = 0; ;) {
    const end = findTopLevelIndex(body, ';:', start);
    const text = body.slice(start, end);
    const isPlain = PLAIN_MODIFIER.test(body.slice(start, start + 3));
    if (end <= start || !(isPlain || MODIFIERS_WITH_ARGS.includes(text[0] as string)))
      return { modifiers: [], operand: body };
    modifiers.push(
      isPlain ? { name: text, args: [] } : { name: text[0] as string, args: splitModifierArgs(text.slice(1)) },
    );
    start = end + 1;
    if (body[end] === ':') return { modifiers, operand: body.slice(start) };
  }
}
