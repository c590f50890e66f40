/**
 * Parses the syntax of Rust's `regex` crate. Capture groups and lazy quantifiers are accepted, but nothing is captured.
 */
import { type CharSet, findPropertySet, negateSet, PERL_SETS, POSIX_SETS, toCaseInsensitive } from './classes.ts';

export type Assertion =
  'text-start' | 'text-end' | 'line-start' | 'line-end' | 'boundary' | 'no-boundary' | 'word-start' | 'word-end';

export type SyntaxNode =
  | { type: 'character'; set: CharSet }
  | { type: 'assertion'; assertion: Assertion }
  | { type: 'sequence' | 'choice'; parts: SyntaxNode[] }
  | { type: 'repeat'; body: SyntaxNode; min: number; max: number };

const MAX_NESTING = 100;
const NEWLINE = 10;
const CONTROL_ESCAPES: Record<string, number> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };
const ASSERTION_ESCAPES: Record<string, Assertion> = {
  A: 'text-start',
  z: 'text-end',
  b: 'boundary',
  B: 'no-boundary',
  '<': 'word-start',
  '>': 'word-end',
  'b{start}': 'word-start',
  'b{end}': 'word-end',
};

export function parseSyntax(source: string, ignoreCase: boolean): SyntaxNode {
  return new Parser(source, ignoreCase ? 'i' : '').parsePattern();
}

class Parser {
  private position = 0;

  constructor(
    private readonly source: string,
    private flags: string,
  ) {}

  parsePattern(): SyntaxNode {
    const syntax = this.parseAlternation(0);
    if (this.position < this.source.length) this.fail('unmatched ")"');
    return syntax;
  }

  private fail(cause: string): never {
    throw new Error(`${cause} (at character ${Math.min(this.position + 1, this.source.length)})`);
  }

  private consume(stickyPattern: RegExp): RegExpExecArray | null {
    stickyPattern.lastIndex = this.position;
    const match = stickyPattern.exec(this.source);
    if (match) this.position = stickyPattern.lastIndex;
    return match;
  }

  private skipComments(): void {
    if (this.flags.includes('x')) this.consume(/(?:\s|#.*)*/y);
  }

  private parseAlternation(depth: number): SyntaxNode {
    const parts = [this.parseSequence(depth)];
    while (this.consume(/\|/y)) parts.push(this.parseSequence(depth));
    return { type: 'choice', parts };
  }

  private parseSequence(depth: number): SyntaxNode {
    const parts: SyntaxNode[] = [];
    for (this.skipComments(); !this.consume(/(?=[|)]|$)/y); this.skipComments()) {
      const flags = this.consume(/\(\?([a-zA-Z-]+)\)/y);
      if (flags) this.setFlags(flags[1] ?? '');
      else parts.push(this.parseRepetition(this.parseAtom(depth), depth));
    }
    return { type: 'sequence', parts };
  }

  private setFlags(change: string): void {
    const [enabledFlags = '', disabledFlags = ''] = change.split('-');
    if (/[^imsxuUR]/.test(enabledFlags + disabledFlags)) this.fail(`unknown flag in "${change}"`);
    this.flags = [...new Set(this.flags + enabledFlags)].filter((flag) => !disabledFlags.includes(flag)).join('');
  }

  private parseRepetition(body: SyntaxNode, depth: number): SyntaxNode {
    if (depth > MAX_NESTING) this.fail('nested too deeply');
    this.skipComments();
    const match = this.consume(/(?:([*+?])|\{\s*(\d+)\s*(?:(,)\s*(\d+)?\s*)?\})\??/y);
    if (!match) return body;
    const [, quantifier, minDigits, comma, maxDigits] = match;
    const min = quantifier ? Number(quantifier === '+') : Number(minDigits);
    const max =
      quantifier === '?' ? 1 : quantifier || (comma && !maxDigits) ? Infinity : Number(maxDigits ?? minDigits);
    if (min > max) this.fail('the minimum of a repetition exceeds its maximum');
    return this.parseRepetition({ type: 'repeat', body, min, max }, depth + 1);
  }

  private parseAtom(depth: number): SyntaxNode {
    if (this.consume(/(?=[*+?{])/y)) this.fail('a repetition is malformed or has nothing to repeat');
    if (this.consume(/\(/y)) return this.parseGroup(depth + 1);
    const assertion = this.parseAssertion();
    if (assertion) return { type: 'assertion', assertion };
    if (this.consume(/\./y)) {
      const matchesNewline = this.flags.includes('s');
      return { type: 'character', set: (codePoint) => matchesNewline || codePoint !== NEWLINE };
    }
    return {
      type: 'character',
      set: this.consume(/\[/y) ? this.parseBracketClass(depth + 1) : this.parseClassMember(false),
    };
  }

  private parseAssertion(): Assertion | undefined {
    const unit = this.flags.includes('m') ? 'line' : 'text';
    if (this.consume(/\^/y)) return `${unit}-start`;
    if (this.consume(/\$/y)) return `${unit}-end`;
    return ASSERTION_ESCAPES[this.consume(/\\(b\{(?:start|end)\}|[AzbB<>])/y)?.[1] ?? ''];
  }

  private parseGroup(depth: number): SyntaxNode {
    if (depth > MAX_NESTING) this.fail('nested too deeply');
    if (this.consume(/\?<?[=!]/y)) this.fail('look-ahead and look-behind are not supported');
    const outerFlags = this.flags;
    this.setFlags(this.consume(/\?(?:P?<[\w.[\]]+>|([a-zA-Z-]*):)/y)?.[1] ?? '');
    const body = this.parseAlternation(depth);
    if (!this.consume(/\)/y)) this.fail('a group is not closed');
    this.flags = outerFlags;
    return body;
  }

  private parseBracketClass(depth: number): CharSet {
    if (depth > MAX_NESTING) this.fail('nested too deeply');
    const negated = this.consume(/\^/y);
    let set = this.parseClassUnion(depth, true);
    for (let operator = this.consume(/&&|--|~~/y); operator; operator = this.consume(/&&|--|~~/y)) {
      const [left, right] = [set, this.parseClassUnion(depth, false)];
      if (operator[0] === '~~') set = (codePoint) => left(codePoint) !== right(codePoint);
      else {
        const isIntersection = operator[0] === '&&';
        set = (codePoint) => left(codePoint) && right(codePoint) === isIntersection;
      }
    }
    if (!this.consume(/\]/y)) this.fail('a "[" is not closed');
    return negated ? negateSet(set) : set;
  }

  /** At the start of a class, `]` and `-` are literals. */
  private parseClassUnion(depth: number, atStart: boolean): CharSet {
    const sets: CharSet[] = [];
    const isAtClassEnd = (): unknown => this.consume(atStart && sets.length === 0 ? /$/y : /(?=\]|&&|--|~~|$)/y);
    for (this.skipComments(); !isAtClassEnd(); this.skipComments()) {
      const posix = this.consume(/\[:(\^?)([a-z]+):\]/y);
      if (posix) sets.push(this.resolveNamedClass(POSIX_SETS.get(posix[2] ?? ''), posix[0], posix[1] === '^'));
      else sets.push(this.consume(/\[/y) ? this.parseBracketClass(depth + 1) : this.parseClassMember(true));
    }
    return (codePoint) => sets.some((set) => set(codePoint));
  }

  private resolveNamedClass(set: CharSet | undefined, sourceText: string, negated: boolean): CharSet {
    if (!set) this.fail(`unknown class ${sourceText}`);
    return negated ? negateSet(this.applyCaseFolding(set)) : this.applyCaseFolding(set);
  }

  private applyCaseFolding(set: CharSet): CharSet {
    return this.flags.includes('i') ? toCaseInsensitive(set) : set;
  }

  private parseClassMember(inClass: boolean): CharSet {
    const namedClass = this.consume(/\\(?:([dsw])|(p)(?:\{([^}]*)\}|(\w)))/iy);
    if (namedClass) {
      const [sourceText, perl, property = '', longName, shortName = ''] = namedClass;
      const set = perl ? PERL_SETS[perl.toLowerCase()] : findPropertySet(longName ?? shortName);
      return this.resolveNamedClass(set, sourceText, /[A-Z]/.test(perl ?? property));
    }
    const low = this.parseLiteral();
    const high = inClass && this.consume(/-(?![\]-])/y) ? this.parseLiteral() : low;
    if (high < low) this.fail('the start of a character range exceeds its end');
    return this.applyCaseFolding((codePoint) => codePoint >= low && codePoint <= high);
  }

  private parseLiteral(): number {
    const hex = this.consume(/\\(?:[xuU]\{(\p{AHex}{1,8})\}|x(\p{AHex}{2})|u(\p{AHex}{4})|U(\p{AHex}{8}))/uy);
    if (hex) {
      const codePoint = Number.parseInt(hex.slice(1).join(''), 16);
      return codePoint <= 0x10ffff ? codePoint : this.fail(`${hex[0]} is not a character`);
    }
    const escaped = this.consume(/\\/y);
    const [character] = this.consume(/./suy) ?? this.fail('unexpected end of pattern');
    if (!escaped || !/[a-z\d]/i.test(character)) return character.codePointAt(0) ?? 0;
    if (/\d/.test(character)) this.fail('back-references are not supported');
    return CONTROL_ESCAPES[character] ?? this.fail(`unknown escape \\${character}`);
  }
}
