/**
 * Substitutes placeholders in a shell command. Values are passed in environment variables, so the shell never parses
 * them. The scanner finds the quoting that makes each reference expand to exactly its value, and refuses a placeholder
 * in or after syntax that it does not know.
 */
import { toSingleLine } from '../../base/text.ts';
import { listPlaceholders, PLACEHOLDER } from './template.ts';

/** Returns the variable reference for the placeholder `name`. */
type CreateReference = (name: string) => string;

const PLACEHOLDER_TOKEN = new RegExp(PLACEHOLDER.source, 'y');
const ARITHMETIC = /\$?\(\((?:[^(){}'"`\\]|\$\{\w+\}|\([^(){}'"`\\]*\))*\)\)/y;
const SIMPLE_PARAMETER = /\$\$|\$\{[^{}'"`\\(]*\}|\$(?![{([\\])/y;
const PARAMETER_WITH_WORD = /\$\{\w+(?::?[-=+?]|##?|%%?)/y;
const HERE_DOCUMENT = /<<(-?)[ \t]*(?:([\w.-]+)|'([\w .-]+)'|"([\w .-]+)"|\\([\w.-]+))(?=[\s;&|<>)])/y;

class Scanner {
  private index = 0;
  private script = '';

  constructor(
    private readonly text: string,
    private readonly createReference: CreateReference,
  ) {}

  fillCommands(): string {
    this.scanCommands(false);
    return this.script;
  }

  private get isAtEnd(): boolean {
    return this.index >= this.text.length;
  }

  private peek(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.index;
    return token.exec(this.text);
  }

  private emit(length: number, replacement = this.text.slice(this.index, this.index + length)): void {
    this.script += replacement;
    this.index += length;
  }

  private copy(token: RegExp): RegExpExecArray | null {
    const match = this.peek(token);
    if (match) this.emit(match[0].length);
    return match;
  }

  /** Copies `length` characters, by default all that remain, and throws if they contain a placeholder. */
  private copyOpaque(location: string, length = this.text.length - this.index): void {
    const [name] = listPlaceholders(this.text.slice(this.index, this.index + length));
    if (name)
      throw new Error(`{{${name}}} cannot be substituted ${location}; assign it first, as in value={{${name}}}`);
    this.emit(length);
  }

  private stopScanning(): void {
    this.copyOpaque(`in or after \`${toSingleLine(this.text.slice(this.index), 16)}\``);
  }

  private fillPlaceholder(prefix = '', suffix = prefix): boolean {
    const match = this.peek(PLACEHOLDER_TOKEN);
    if (match) this.emit(match[0].length, prefix + this.createReference(match[1] as string) + suffix);
    return match !== null;
  }

  /** Scans one character, escape or expansion. `quote` encloses a variable reference. */
  private scanWordPart(quote: string, isHereDocument = false): void {
    if (this.fillPlaceholder(quote) || this.copy(/[^\\$`]/y)) return;
    if (this.text[this.index] === '\\') {
      const isBeforePlaceholder = this.peek(new RegExp(`.${PLACEHOLDER.source}`, 'y'));
      if (isBeforePlaceholder) this.stopScanning();
      else this.emit(2);
    } else if (this.text[this.index] === '`') this.scanBackticks();
    else if (this.copy(/\$\((?!\()/y)) this.scanCommands(true);
    else if (this.copy(ARITHMETIC) || this.copy(SIMPLE_PARAMETER)) return;
    else if (!isHereDocument && this.copy(PARAMETER_WITH_WORD)) this.scanParameterWord();
    else this.stopScanning();
  }

  private scanBackticks(): void {
    const body = this.peek(/`((?:[^`\\]|\\.)*)`/sy)?.[1];
    if (body === undefined) this.stopScanning();
    else if (body.includes('\\')) this.copyOpaque('in backticks that contain a backslash', body.length + 2);
    else this.emit(body.length + 2, `\`${new Scanner(body, this.createReference).fillCommands()}\``);
  }

  private scanParameterWord(): void {
    while (!this.isAtEnd && !this.copy(/\}/y)) {
      // The meaning of a quote here depends on the shell, the operator and the enclosing quotes.
      if (this.peek(/['"`]/y)) this.stopScanning();
      else this.scanWordPart('"');
    }
  }

  private scanHereDocument([, stripsTabs, unquotedDelimiter, ...quotedDelimiters]: RegExpExecArray): void {
    const delimiter = unquotedDelimiter ?? quotedDelimiters.join('');
    const lastLine = `${stripsTabs && '\\t*'}${delimiter.replaceAll('.', '\\.')}(?:\\n|$)`;
    const body = this.peek(new RegExp(`(?:[^\\n]*\\n)*?${lastLine}`, 'y'))?.[0];
    // A line continuation can hide or form the delimiter.
    if (body === undefined || (unquotedDelimiter && /(?<! )\\\n|\\\n.*\n?$/.test(body))) this.stopScanning();
    else if (!unquotedDelimiter) this.copyOpaque('in a here-document with a quoted delimiter', body.length);
    else {
      const scanner = new Scanner(body, this.createReference);
      while (!scanner.isAtEnd) scanner.scanWordPart('', true);
      this.emit(body.length, scanner.script);
    }
  }

  /** If `isSubstitution`, returns after the parenthesis that closes `$(`. */
  private scanCommands(isSubstitution: boolean): void {
    const hereDocuments: RegExpExecArray[] = [];
    let depth = 0;
    let isWordStart = true;
    while (!this.isAtEnd) {
      if (this.copy(isWordStart ? /\\\n|#[^\n]*/y : /\\\n(?=\s)/y) || this.copy(ARITHMETIC)) continue;
      // The patterns of `case` have unbalanced parentheses.
      if (isSubstitution && isWordStart && this.peek(/case\s/y)) this.stopScanning();
      const hereDocument = this.copy(HERE_DOCUMENT);
      if (hereDocument) hereDocuments.push(hereDocument);
      const separator: string | undefined = this.copy(/<<<|<(?!<)|\((?!\()|[ \t\n;&|>)]/y)?.[0];
      isWordStart = separator !== undefined;
      if (separator === '\n') for (const pending of hereDocuments.splice(0)) this.scanHereDocument(pending);
      else if (separator === '(') depth++;
      else if (separator === ')' && isSubstitution && depth-- === 0) break;
      else if (!separator && !this.isAtEnd) this.scanUnquotedWordPart();
    }
    if (hereDocuments.length > 0) this.stopScanning();
  }

  private scanUnquotedWordPart(): void {
    if (this.copy(/\$'(?:[^'\\{]|\\[^'{])*'/y)) return;
    if (this.peek(/<<|\(\(|\$'|\\\n/y)) this.stopScanning();
    else if (this.copy(/'/y)) {
      while (!this.isAtEnd && !this.copy(/'/y)) if (!this.fillPlaceholder(`'"`, `"'`)) this.emit(1);
    } else if (this.copy(/"/y)) {
      while (!this.isAtEnd && !this.copy(/"/y)) this.scanWordPart('');
    } else this.scanWordPart('"');
  }
}

/** Throws if a placeholder in `text` cannot be made to expand to exactly its value. */
export function fillCommand(
  text: string,
  resolvePlaceholder: (name: string) => string,
): { script: string; env: Record<string, string> } {
  const env: Record<string, string> = {};
  let valueCount = 0;
  const createReference: CreateReference = (name) => {
    const variable = `COVEY_VALUE_${++valueCount}`;
    env[variable] = resolvePlaceholder(name);
    return `\${${variable}}`;
  };
  return { script: text.includes('{{') ? new Scanner(text, createReference).fillCommands() : text, env };
}
