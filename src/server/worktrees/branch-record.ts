/**
 * What covey records about a branch. The keys are in the branch's section of the git configuration, so git renames and
 * deletes them with the branch, and every session reads the same values.
 */

import type { Repository } from './repository.ts';

export interface BranchRecord {
  /** A full ref name, or a commit id. */
  base?: string;
  /** The title of the task. */
  task?: string;
  /** Shared by the attempts at one task. */
  group?: string;
  /** The tip that covey last merged. */
  merged?: string;
  /** The tip of the branch's pull request when that was merged. */
  accepted?: string;
}

const KEY_PATTERN = '^branch\\.(.+)\\.covey-([a-z]+)$';

export async function readBranchRecords(repository: Repository): Promise<Map<string, BranchRecord>> {
  const output = await repository.runGit(['config', '-z', '--get-regexp', KEY_PATTERN], repository.key, [0, 1]);
  const records = new Map<string, BranchRecord>();
  for (const entry of output.split('\0').filter(Boolean)) {
    const [key = '', value] = entry.split('\n');
    const [, branch = '', name = ''] = new RegExp(KEY_PATTERN, 's').exec(key) ?? [];
    records.set(branch, { ...records.get(branch), [name]: value });
  }
  return records;
}

export const readBranchRecord = async (repository: Repository, branch: string): Promise<BranchRecord> =>
  (await readBranchRecords(repository)).get(branch) ?? {};

/** git fails instead of waiting for the configuration's lock, so the caller must hold the repository's queue. */
export async function writeBranchRecord(repository: Repository, branch: string, record: BranchRecord): Promise<void> {
  for (const [name, value] of Object.entries(record))
    if (value) await repository.runGit(['config', '--', `branch.${branch}.covey-${name}`, value], repository.key);
}
