/** The shell command that an agent runs for a hook event. */
import { quoteShellArg } from '../../../base/text.ts';

/**
 * The command does nothing outside a pane. In a pane it reads standard input, reports from a background process and
 * exits with 0, so the agent neither blocks nor sees a failure. The timestamp is taken first to preserve report order.
 */
export function buildHookCommand(kind: string, event: string, runsInDaemon = false): string {
  const reportCommand = `covey integration report ${quoteShellArg(kind)} ${quoteShellArg(event)} --at "$at"`;
  // Gemini CLI and Qwen Code substitute `$NAME` in their settings as text, without quoting, so paths use printenv.
  const pathAssignment = `PATH=$(printenv PATH || echo /usr/bin:/bin):$(dirname "$(printenv HERDR_BIN_PATH || echo /bin/sh)")/../..`;
  const backgroundCommand = `(trap "" HUP TERM; ${pathAssignment}; printf %s "$input" | ${reportCommand}) >/dev/null 2>&1 &`;
  // A daemon may have been started outside any pane.
  const paneCheck = runsInDaemon ? '' : '[ -n "$COVEY_PANE_ID" ] || exit 0; ';
  // The report outlives the hook, so the shell that the agent started passes on the agent's pid.
  const [parentExport, parentArgs] = runsInDaemon ? ['', ''] : ['export COVEY_HOOK_PARENT="$1"; ', ' sh "$PPID"'];
  const script = `input=$(cat); ${paneCheck}${parentExport}at=$(date +%s%N); ${backgroundCommand}`;
  return `sh -c ${quoteShellArg(script)}${parentArgs}`;
}
