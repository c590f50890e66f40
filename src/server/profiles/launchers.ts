/** Scripts at the start of a profile's PATH, for programs whose identity no environment variable selects. */
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quoteShellArg } from '../../base/text.ts';
import { readTextIfPresent } from '../../host/fs/files.ts';
import { ensurePrivateDirectory } from '../../host/fs/paths.ts';
import { findExecutable } from '../../host/process/spawn.ts';

/**
 * `body` runs with the path of the real program in `$covey_program`. `bash -p` passes exported functions on, unlike
 * dash, and does not read BASH_ENV.
 */
export const buildLauncher = (
  name: string,
  body: string,
): string => `#!${existsSync('/bin/bash') ? '/bin/bash -p' : '/bin/sh'}
covey_program=$COVEY_STARTUP_PROGRAM
unset COVEY_STARTUP_PROGRAM
case $0 in */shell/${name}) covey_program=$COVEY_STARTUP_SHELL ;; esac
covey_path=$PATH:/bin:
while [ -z "$covey_program" ] && [ -n "$covey_path" ]; do
  covey_file=\${covey_path%%:*}/${name} covey_path=\${covey_path#*:}
  case $covey_file in */.startup/*) ;; *) [ ! -f "$covey_file" ] || [ ! -x "$covey_file" ] || covey_program=$covey_file ;; esac
done
[ -n "$covey_program" ] || { echo '${name}: command not found' >&2; exit 127; }
${body}
`;

export function writeScriptIfChanged(path: string, text: string): void {
  if (readTextIfPresent(path) === text) return;
  ensurePrivateDirectory(dirname(path));
  writeFileSync(`${path}.${process.pid}`, text, { mode: 0o700 });
  renameSync(`${path}.${process.pid}`, path);
}

/** The keyring has one active token per host for all config directories. Without D-Bus, `gh` uses its config file. */
const KEYRING_DISABLED_BODY = 'DBUS_SESSION_BUS_ADDRESS=unix:path=/dev/null exec "$covey_program" "$@"';

export function writeToolLaunchers(directory: string, sshArgs: string[]): void {
  const sshBody = `exec "$covey_program" ${sshArgs.map(quoteShellArg).join(' ')} "$@"`;
  // A launcher would make a program that is not installed appear to be.
  for (const [name, body] of Object.entries({ ssh: sshBody, scp: sshBody, sftp: sshBody, gh: KEYRING_DISABLED_BODY }))
    if (findExecutable(name, process.env.PATH)) writeScriptIfChanged(join(directory, name), buildLauncher(name, body));
}
