/** The settings that make covey's command an agent's status line. */
import { quoteShellArg } from '../base/text.ts';

export const formatStatusLineSettings = (kind: string): string =>
  JSON.stringify({
    statusLine: { type: 'command', command: `covey integration status-line ${quoteShellArg(kind)} --chain` },
  });

export const isOwnStatusLine = (arg: string): boolean =>
  arg === formatStatusLineSettings(/status-line ([\w.-]+) /.exec(arg)?.[1] ?? '');
