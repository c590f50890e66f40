/** Builds hooks, in the format of Claude Code and Codex, that append the time, pane id and payload to `logFile`. */
export function buildLoggingHooks(events: string[], logFile: string): object {
  const command = `printf '%s %s %s\\n' "$(date +%s%3N)" "$COVEY_PANE_ID" "$(cat)" >> '${logFile}'`;
  return Object.fromEntries(events.map((event) => [event, [{ hooks: [{ type: 'command', command }] }]]));
}
