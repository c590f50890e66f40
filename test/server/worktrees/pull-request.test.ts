import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findExecutable } from '../../../src/host/process/spawn.ts';
import { REPOSITORY_URL, startGitHubStandIn } from '../../support/github.ts';
import { startSessionWithRepository } from '../../support/repositories.ts';
import { getErrorCode } from '../../support/session.ts';
import { attachClient } from '../../support/terminal.ts';

test.skipIf(!findExecutable('gh'))(
  "the real gh opens a pull request with the profile's login, and reads its checks",
  async () => {
    const github = await startGitHubStandIn();
    const { call, runCli, cwd, env, home, runGit, writeFile } = await startSessionWithRepository({
      env: { ...github.env, GH_TOKEN: 'personal' },
      config: `[[profile]]\nname = "work"\ngit_name = "Work"\ngit_email = "work@example.com"\nallow_env = ${JSON.stringify(Object.keys(github.env))}`,
    });
    runGit(`clone -q --bare . ${home}/remote.git`);
    runGit(`remote add origin ${REPOSITORY_URL}.git`);
    runGit(`config url.${home}/remote.git.pushInsteadOf ${REPOSITORY_URL}.git`);
    runGit('push -q origin main');
    const listRemoteBranches = () => runGit('branch --format=%(refname:short):%(authorname)', `${home}/remote.git`);
    const { workspace_id } = (await call('workspace.create', { cwd, profile: 'work' })).workspace;
    // gh would take this name for the number of a pull request.
    const params = { cwd, branch: '42' };
    const { worktree } = await call('worktree.create', { ...params, workspace_id, focus: true });
    writeFileSync(`${worktree.path}/list.txt`, 'changed\n');
    expect(await getErrorCode(call('worktree.pull_request', params))).toBe('gh_failed');
    expect(listRemoteBranches()).toBe('main:Global');

    writeFile('.config/covey/profiles/work/gh/hosts.yml', 'github.localhost:\n  oauth_token: work\n  user: acme\n');
    expect(await getErrorCode(call('worktree.checks', params))).toBe('pull_request_not_found');
    const { stdout, stderr } = await runCli(['worktree', 'pr', '42', '--message', 'Change `the` list', '--draft'], {
      cwd,
    });
    expect(stderr).toBe('');
    expect(JSON.parse(stdout).result).toMatchObject({
      created: true,
      pull_request: { number: 1, state: 'draft', title: 'Change `the` list', base: 'main', checks: [] },
    });
    expect([listRemoteBranches(), [...github.state.tokens]]).toEqual(['42:Work\nmain:Global', ['token work']]);

    github.state.checks = [
      {
        __typename: 'CheckRun',
        name: 'test',
        status: 'COMPLETED',
        conclusion: 'TIMED_OUT',
        detailsUrl: 'http://ci.example/1',
      },
      { __typename: 'CheckRun', name: 'build', status: 'IN_PROGRESS' },
      { __typename: 'StatusContext', context: 'lint', state: 'SUCCESS' },
    ];
    writeFileSync(`${worktree.path}/list.txt`, 'changed again\n');
    expect(await call('worktree.pull_request', params)).toMatchObject({
      created: false,
      pull_request: {
        check_state: 'failed',
        checks: [
          { name: 'test', state: 'failed', url: 'http://ci.example/1' },
          { name: 'build', state: 'pending' },
          { name: 'lint', state: 'passed' },
        ],
      },
    });
    Object.assign(github.state.pullRequests[0], {
      state: 'MERGED',
      headRefOid: runGit('rev-parse refs/heads/42', `${home}/remote.git`),
    });
    const client = await attachClient({ env });
    client.typePrefixed('F\x1b[A\r');
    await client.waitForText(/#1 \(merged\)[\s\S]*✗ test failed[\s\S]*● build pending[\s\S]*✓ lint passed/);
    expect((await call('worktree.prune', { cwd, merged: true })).checkouts).toMatchObject([{ outcome: 'removed' }]);
  },
);
