import { getCommandOutput } from '../../host/process/run.ts';
import type { ChangedLines } from '../../protocol/records.ts';

// Uses a copy of the index, so that untracked files are included and the real index is neither modified nor locked.
const DIFF_SCRIPT = `
base=$(git merge-base HEAD "$0" 2>/dev/null || git hash-object -t tree /dev/null) || exit
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap exit HUP TERM
cp -p "$(git rev-parse --git-path index)" "$scratch/index" 2>/dev/null
export GIT_INDEX_FILE="$scratch/index" LESS="\${LESS:--R} -+F"
git add --intent-to-add :/ 2>/dev/null
git --literal-pathspecs diff "$base" "$@"`;

/** Builds the command that shows all changes, committed or not, since the merge base with `baseCommit`. */
export const buildDiffCommand = (baseCommit: string, options: string[], paths: string[] = []): string[] => [
  '/bin/sh',
  '-c',
  DIFF_SCRIPT,
  baseCommit,
  ...options,
  '--',
  ...paths,
];

export async function countChangedLines(
  cwd: string,
  env: NodeJS.ProcessEnv,
  baseCommit: string,
): Promise<ChangedLines> {
  const summary = await getCommandOutput(buildDiffCommand(baseCommit, ['--shortstat']), {
    cwd,
    env: { ...env, LC_ALL: 'C' },
  });
  const parseCount = (pattern: RegExp): number => Number(pattern.exec(summary)?.[1] ?? 0);
  return { added: parseCount(/(\d+) insertion/), removed: parseCount(/(\d+) deletion/) };
}
