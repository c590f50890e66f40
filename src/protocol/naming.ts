/** Display names and labels shared by all front ends. */
import { formatCount } from '../base/text.ts';
import type { Result } from './methods.ts';
import type { Conflict, GuardInfo, PaneInfo, WorktreeStatus } from './records.ts';

export const isAgent = (pane: PaneInfo): boolean =>
  (pane.agent ?? pane.name ?? pane.parked) !== undefined || pane.state !== 'unknown';

/** An agent's `name` is for scripts, so `display_agent` takes precedence over it, also when `label` equals `name`. */
export const getPaneName = ({ label, name, display_agent, agent, command }: PaneInfo): string =>
  (label !== name && label) || (display_agent ?? name ?? agent ?? command ?? 'shell');

export const joinLabelParts = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' · ');

export const formatAttentionCount = (agentCount: number): string =>
  `${agentCount} ${agentCount === 1 ? 'needs' : 'need'} you`;

/** A login shell's name starts with a dash. */
export const isShellName = (name: string): boolean =>
  /^-?(sh|bash|dash|ash|zsh|fish|ksh|mksh|t?csh|nu|elvish|xonsh|pwsh)$/.test(name);

export const getPaneDirectory = (pane: PaneInfo | undefined): string | undefined => pane?.foreground_cwd ?? pane?.cwd;

export const formatGuardExpiry = ({ until_ms }: GuardInfo): string =>
  `guarded until ${new Date(until_ms).toTimeString().slice(0, 5)}`;

export function formatWorktreeStatus({ merged, dirty, ahead, behind }: WorktreeStatus): string {
  const parts = [dirty > 0 && `${dirty} uncommitted`, ahead > 0 && `${ahead} ahead`, behind > 0 && `${behind} behind`];
  return merged ? 'merged' : parts.filter(Boolean).join(', ') || 'no changes';
}

export const formatConflict = ({ with: other, files, unlisted_count }: Conflict): string =>
  `with ${other} in ${files.join(', ')}${unlisted_count ? ` and ${unlisted_count} more` : ''}`;

export const formatRevert = ({ checkpoint, files, skipped }: Result<'checkpoint.undo'>): string =>
  `${checkpoint.undone ? 'Undid' : 'Redid'} turn ${checkpoint.number} in ${formatCount(files.length, 'file')}.` +
  (skipped.length > 0 ? ` Left as they are: ${skipped.join(', ')}.` : '');
