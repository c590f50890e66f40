/** tmux's command-line syntax. */

/** An error whose message is printed unchanged. The exit code is 1. */
export class TmuxCommandError extends Error {}

/** The input is valid in tmux. */
export class UnsupportedError extends TmuxCommandError {}

export const createUnsupportedError = (feature: string): TmuxCommandError =>
  new UnsupportedError(`${feature} is not supported by covey`);

export class Arguments {
  readonly positionals: string[];
  private readonly flags = new Map<string, string[]>();

  /** `supportedFlags` is a getopt string: a colon follows each letter that takes a value. */
  constructor(
    readonly command: string,
    private readonly supportedFlags: string,
    argv: readonly string[],
    unsupportedFlags = '',
  ) {
    const remainingArgs = [...argv];
    while (/^-./s.test(remainingArgs[0] ?? '')) {
      const arg = remainingArgs.shift() as string;
      if (arg === '--') break;
      for (let index = 1; index < arg.length; index++) {
        const flag = arg[index] as string;
        if (unsupportedFlags.includes(flag)) throw createUnsupportedError(`${command} -${flag}`);
        if (!/[a-z\d]/i.test(flag)) throw new TmuxCommandError(`command ${command}: invalid flag -${flag}`);
        if (!supportedFlags.includes(flag)) throw new TmuxCommandError(`command ${command}: unknown flag -${flag}`);
        const takesValue = supportedFlags.includes(`${flag}:`);
        const value = takesValue ? arg.slice(index + 1) || remainingArgs.shift() : '';
        if (value === undefined) throw new TmuxCommandError(`command ${command}: -${flag} expects an argument`);
        this.flags.set(flag, [...this.getAll(flag), value]);
        if (takesValue) break;
      }
    }
    this.positionals = remainingArgs;
  }

  has(flag: string): boolean {
    return this.flags.has(flag);
  }

  get(flag: string): string | undefined {
    return this.getAll(flag).at(-1);
  }

  getAll(flag: string): string[] {
    return this.flags.get(flag) ?? [];
  }

  /** Returns the arguments in the order in which tmux prints them: switches, flags with values, and the rest. */
  toArgv(): string[] {
    const flags = [...this.flags.keys()].sort();
    const switches = flags.filter((flag) => !this.supportedFlags.includes(`${flag}:`));
    const valueArgs = flags.flatMap((flag) =>
      switches.includes(flag) ? [] : this.getAll(flag).flatMap((value) => [`-${flag}`, value]),
    );
    const separator = /^-./s.test(this.positionals[0] ?? '') ? ['--'] : [];
    return [...(switches.length > 0 ? [`-${switches.join('')}`] : []), ...valueArgs, ...separator, ...this.positionals];
  }
}

/** Parses a cell count. If `totalCells` is set, `text` may also be a percentage of `totalCells`. */
export function parseCellCount(text: string, parameterName: string, totalCells?: number): number {
  const [, digits, percent] = /^(\d+)(%?)$/.exec(text) ?? [];
  if (!digits || (percent && totalCells === undefined)) throw new TmuxCommandError(`${parameterName} invalid`);
  return percent ? Math.floor(((totalCells as number) * Number(digits)) / 100) : Number(digits);
}
