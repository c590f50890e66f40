/** Adds covey's status line to an agent that covey starts. It runs the user's own status line in turn. */

import { formatStatusLineSettings } from '../../core/status-line.ts';
import type { Manifest } from '../../detect/manifest/manifest.ts';

export function withStatusLine({ id, command, status_line }: Manifest, args: readonly string[]): string[] {
  const hasOwnSettings = args.some((arg) => status_line?.unless.includes(arg.split('=', 1)[0] as string));
  if (!status_line || hasOwnSettings) return [...command, ...args];
  return [...command, status_line.option, formatStatusLineSettings(id), ...args];
}
