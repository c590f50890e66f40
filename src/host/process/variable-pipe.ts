/** Passes variables to a typed command through a named pipe, so that no value reaches the screen or the disk. */

import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempDisposableSync, openSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quoteShellArg } from '../../base/text.ts';

/** `commandPrefix` sets `variables` for the command that follows it. It works once, and only until `close` is called. */
export function openVariablePipe(variables: [string, string][]): { commandPrefix: string; close(): void } {
  const script = `export ${variables.map((entry) => quoteShellArg(entry.join('='))).join(' ')}`;
  const directory = mkdtempDisposableSync(join(tmpdir(), 'covey-'));
  const path = join(directory.path, 'variables');
  execFileSync('mkfifo', [path]);
  // Opened for reading too, so that neither call waits for the shell.
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  writeFileSync(fd, script);
  const reader = `s=$(head -c ${Buffer.byteLength(script)} "$0") && eval "$s" && exec "$@"`;
  return {
    commandPrefix: `${['/bin/sh', '-c', reader, path].map(quoteShellArg).join(' ')} `,
    close() {
      closeSync(fd);
      directory.remove();
    },
  };
}
