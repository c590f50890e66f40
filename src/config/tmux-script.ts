/** The syntax of tmux configuration files, as described in tmux(1), "PARSING SYNTAX". No command is interpreted. */

/** Commands separated by `;`. In tmux, a failed command skips the rest of its sequence. */
export interface TmuxSequence {
  /** The line on which the sequence starts, from 1. */
  line: number;
  /** One argv for each command. A `{ }` block is one argument that holds the block's source text. */
  commands: string[][];
}

export interface TmuxScriptContext {
  getVariable(name: string): string | undefined;
  /** Evaluates the format of a `%if` or `%elif`. */
  isConditionTrue(format: string): boolean;
  /** Called for each `NAME=value` and `%hidden NAME=value`. The parser itself applies them to later lines. */
  onAssignment?(name: string, value: string, isHidden: boolean): void;
}

export class TmuxSyntaxError extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

interface Branch {
  isActive: boolean;
  /** An earlier branch was taken, or the enclosing branch is inactive. */
  isSettled: boolean;
}

const MAX_BLOCK_DEPTH = 100;
const ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  s: ' ',
  t: '\t',
  v: '\v',
};
const BLANKS = /(?:[ \t]|\\\n)*/y;
const COMMENT = /#(?:[^\n\\]|\\.?)*/sy;
const DIRECTIVE = /%(if|elif|else|endif|hidden)(?![^\s;}])/y;
const ESCAPE = /\\(?:([0-3][0-7]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))/suy;
const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{(\w*)\})/y;
const HOME_PREFIX = /~(?![^\s/"';}])/y;
/** In quotes, the indentation and comments of continuation lines are dropped. */
const QUOTED_LINE_START = /[ \t]*(?:#(?![,#{}:])[^\n]*)?/y;

class Parser {
  private index = 0;
  private line = 1;
  private readonly assignedVariables = new Map<string, string>();
  private readonly source: string;
  private readonly context: TmuxScriptContext;

  constructor(source: string, context: TmuxScriptContext) {
    this.source = source;
    this.context = context;
  }

  /** Parses to the end of the source or, if `depth` is positive, of the block. A block is only checked. */
  parseSequences(depth: number): TmuxSequence[] {
    if (depth > MAX_BLOCK_DEPTH) this.throwError(`blocks are nested more than ${MAX_BLOCK_DEPTH} deep`);
    const sequences: TmuxSequence[] = [];
    const branches: Branch[] = [];
    let sequence: TmuxSequence | undefined;
    let argv: string[] | undefined;
    let isHidden = false;
    for (;;) {
      this.consume(BLANKS);
      this.consume(COMMENT);
      const character = this.source[this.index];
      const isActive = depth === 0 && branches.at(-1)?.isActive !== false;
      if (character === undefined || character === '}') {
        if (branches.length > 0 || (character === '}') !== depth > 0) this.throwError('syntax error');
        return sequences;
      }
      const directive = this.consume(DIRECTIVE)?.[1];
      if (directive || this.consume(/[\n;]/y)) {
        if (directive && directive !== 'hidden') this.applyDirective(directive, branches, isActive);
        if (character === '\n') sequence = undefined;
        argv = undefined;
        isHidden = directive === 'hidden';
        continue;
      }
      const { line } = this;
      const word = character === '{' ? this.readBlock(depth) : this.readWord();
      const [, name, value = ''] = (!argv && /^([A-Za-z_]\w*)=(.*)$/s.exec(word)) || [];
      if (!isActive) continue;
      if (name) {
        this.assignedVariables.set(name, value);
        this.context.onAssignment?.(name, value, isHidden);
        continue;
      }
      if (!sequence) {
        sequence = { line, commands: [] };
        sequences.push(sequence);
      }
      if (!argv) {
        argv = [];
        sequence.commands.push(argv);
      }
      argv.push(word);
    }
  }

  private applyDirective(directive: string, branches: Branch[], isActive: boolean): void {
    if (directive === 'if') branches.push({ isActive: false, isSettled: !isActive });
    const branch = branches.at(-1) ?? this.throwError('syntax error');
    if (directive === 'endif') {
      branches.pop();
      return;
    }
    const format = directive === 'else' ? undefined : this.readCondition();
    branch.isActive = !branch.isSettled && (format === undefined || this.context.isConditionTrue(format));
    branch.isSettled ||= branch.isActive;
  }

  /** An unquoted format is allowed here, although `#` starts a comment elsewhere. */
  private readCondition(): string {
    this.consume(BLANKS);
    if (!this.source.startsWith('#{', this.index)) return this.readWord();
    let format = '';
    let depth = 0;
    do {
      const [token] = this.consume(/#[^\n]|[^\n]/y) ?? this.throwError('syntax error');
      depth += token === '#{' ? 1 : token === '}' ? -1 : 0;
      format += token;
    } while (depth > 0);
    return format;
  }

  private readBlock(depth: number): string {
    const start = ++this.index;
    this.parseSequences(depth + 1);
    return this.source.slice(start, this.index++);
  }

  private readWord(): string {
    let word = '';
    let quote: string | undefined;
    while (this.index < this.source.length) {
      const character = this.source[this.index] as string;
      if (!quote && ' \t\n;}'.includes(character)) break;
      if (this.consume(/\\\n/y)) continue;
      if (character === quote || (!quote && `'"`.includes(character))) {
        quote = quote ? undefined : character;
        this.index++;
      } else if (this.consume(/\n/y)) {
        this.consume(QUOTED_LINE_START);
        word += '\n';
      } else if (quote === "'") word += this.consume(/\\\\|./sy)?.[0];
      else word += this.readReplacement(word === '') ?? this.source[this.index++];
    }
    return word;
  }

  private readReplacement(isWordStart: boolean): string | undefined {
    const getVariable = (name: string): string =>
      this.assignedVariables.get(name) ?? this.context.getVariable(name) ?? '';
    if (isWordStart && this.consume(HOME_PREFIX)) return getVariable('HOME');
    const variable = this.consume(VARIABLE);
    if (variable) return getVariable(variable[1] ?? variable[2] ?? '');
    if (this.source.startsWith('${', this.index)) this.throwError('invalid environment variable');
    const [sequence, octal, shortHex, longHex, character] = this.consume(ESCAPE) ?? [];
    if (!sequence) return undefined;
    if (character && /[0-7]/.test(character)) this.throwError('invalid octal escape');
    if (character && !/u/i.test(character)) return ESCAPES[character] ?? character;
    const codePoint = octal ? Number.parseInt(octal, 8) : Number.parseInt(shortHex ?? longHex ?? '', 16);
    return codePoint <= 0x10ffff
      ? String.fromCodePoint(codePoint)
      : this.throwError(`invalid \\${sequence[1]} argument`);
  }

  /** `pattern` must be sticky. */
  private consume(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.index;
    const match = pattern.exec(this.source);
    if (!match) return undefined;
    this.index = pattern.lastIndex;
    this.line += match[0].split('\n').length - 1;
    return match;
  }

  private throwError(message: string): never {
    throw new TmuxSyntaxError(message, this.line);
  }
}

/** Returns the commands outside false `%if` branches. Accepts a byte order mark and CRLF. Throws `TmuxSyntaxError`. */
export const parseTmuxScript = (source: string, context: TmuxScriptContext): TmuxSequence[] =>
  new Parser(source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), context).parseSequences(0);

/** Splits a command line, or the arguments of `bind-key`, at each argument that is `;` or ends in an unescaped `;`. */
export function splitTmuxCommands(argv: readonly string[]): string[][] {
  const commands: string[][] = [[]];
  for (const arg of argv) {
    const endsCommand = arg.endsWith(';') && !arg.endsWith('\\;');
    if (arg !== ';') commands.at(-1)?.push(endsCommand ? arg.slice(0, -1) : arg.replace(/\\;$/, ';'));
    if (endsCommand) commands.push([]);
  }
  return commands.filter((command) => command.length > 0);
}

/** The files that tmux reads without `-f`, in order. */
export const listTmuxConfigPaths = (home: string, xdgConfigHome: string | undefined): string[] => [
  ...new Set([
    '/etc/tmux.conf',
    `${home}/.tmux.conf`,
    `${xdgConfigHome || `${home}/.config`}/tmux/tmux.conf`,
    `${home}/.config/tmux/tmux.conf`,
  ]),
];
