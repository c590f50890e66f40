/** Regular expressions in the dialect of Rust's `regex` crate. Matching takes time linear in the text. */
import { Automaton, compileProgram, type Program } from './pattern/automaton.ts';
import { parseSyntax, type SyntaxNode } from './pattern/syntax.ts';

const MAX_SOURCE_LENGTH = 8192;
const MAX_CACHED = 2048;

function isAnchoredAtStart(syntax: SyntaxNode | undefined): boolean {
  if (syntax?.type === 'assertion') return syntax.assertion === 'text-start';
  if (syntax?.type === 'sequence') return isAnchoredAtStart(syntax.parts[0]);
  return syntax?.type === 'choice' && syntax.parts.every(isAnchoredAtStart);
}

class Pattern {
  private readonly program: Program;
  private readonly searchAutomaton: Automaton;
  private anchoredAutomaton: Automaton | undefined;

  constructor(syntax: SyntaxNode) {
    this.program = compileProgram(syntax);
    this.searchAutomaton = new Automaton(this.program, isAnchoredAtStart(syntax));
  }

  test(text: string): boolean {
    return this.searchAutomaton.findMatchEnd(text, false) >= 0;
  }

  /** Returns the length of the longest match at the start of `text`, or -1. */
  getPrefixLength(text: string): number {
    this.anchoredAutomaton ??= new Automaton(this.program, true);
    return this.anchoredAutomaton.findMatchEnd(text, true);
  }
}

/** Throws an error with the cause and the character position if `source` is invalid. */
export function compilePattern(source: string, { ignoreCase = false } = {}): Pattern {
  if (source.length > MAX_SOURCE_LENGTH) throw new Error(`a pattern may have ${MAX_SOURCE_LENGTH} characters at most`);
  return new Pattern(parseSyntax(source, ignoreCase));
}

const cache = new Map<string, Pattern>();

/** Compiles `source` on first use and caches the result, so that manifests can remain plain data. */
export function getCachedPattern(source: string): Pattern {
  let pattern = cache.get(source);
  if (!pattern) {
    if (cache.size >= MAX_CACHED) cache.clear();
    pattern = compilePattern(source);
    cache.set(source, pattern);
  }
  return pattern;
}

export const matchesPattern = (source: string, text: string): boolean => getCachedPattern(source).test(text);
