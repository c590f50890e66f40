import { basename } from 'node:path';
import { ApiError } from '../../protocol/errors.ts';

export const getShellName = (shell: string): string => basename(shell).replace(/^-/, '');

/** Converts `line`, one command whose words were quoted by `quoteShellArg`, to the syntax of `shell`. */
export function adaptCommandLine(shell: string, line: string): string {
  const name = getShellName(shell);
  // nushell parses bare words as typed values, and does not concatenate quoted strings.
  if (name === 'nu') return `^/bin/sh -c "exec ${line.replace(/["\\]/g, '\\$&')}"`;
  if (/^t?csh$/.test(name)) return line.replaceAll('!', '\\!');
  if (/^(elvish|xonsh|pwsh)$/.test(name) && line.includes('\\'))
    throw new ApiError('unsupported_shell', `covey cannot type an argument with a quote or a backslash in ${name}`);
  return line;
}
