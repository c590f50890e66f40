import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { structuredPatch } from 'diff';
import { expect, onTestFinished, test } from 'vitest';
import { mapLine, parsePatch } from '../../../src/protocol/patch.ts';
import { buildFileItems } from '../../../src/protocol/review-items.ts';
import { pruneStore, recordLatest, recordTurnEnd, recordTurnStart } from '../../../src/server/checkpoints/record.ts';
import { revertTurn } from '../../../src/server/checkpoints/revert.ts';
import { takeSnapshot } from '../../../src/server/checkpoints/snapshot.ts';
import { Store } from '../../../src/server/checkpoints/store.ts';
import { completeFile, readDiff } from '../../../src/server/review/diff.ts';
import { Repository } from '../../../src/server/worktrees/repository.ts';
import { measureSpans } from '../../../src/tui/draw/spans.ts';
import { buildItemRows } from '../../../src/tui/review/item-rows.ts';
import { createSeededRandom } from '../../support/random.ts';
import { createScratchHome, getErrorCode } from '../../support/session.ts';

async function createStore(script, initFlags = '') {
  const { home, env, writeFile } = createScratchHome();
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFile('.gitconfig', '[user]\nname = User\nemail = user@example.com\n');
  const cwd = `${home}/a: "ö"`;
  execFileSync('git', `init -q -b main ${initFlags}`.trim().split(' ').concat(cwd), { env });
  const runShell = (line) => execFileSync('bash', ['-ec', line], { cwd, env, encoding: 'utf8' });
  runShell(script);
  const store = await Store.open(await Repository.discover(cwd, env));
  const endTurn = (timeMs = Date.now() + 1000) => recordTurnEnd(store, { terminalId: 't', timeMs }, 50);
  const runTurn = async (line) => {
    await recordTurnStart(store, 't', Date.now() + 1000);
    runShell(line);
    await endTurn();
  };
  const revert = (direction, number = undefined) => revertTurn(store, direction, number, () => {});
  return { cwd, store, runShell, endTurn, runTurn, revert };
}

test("an undo keeps the user's edit if a snapshot is late, also without a commit and with SHA-256", async () => {
  const { cwd, store, runShell, endTurn, revert } = await createStore('echo old | tee a b', '--object-format=sha256');
  const getChangeTime = (name) => Math.floor(statSync(`${cwd}/${name}`).ctimeMs);
  const waitUntilAfter = (timeMs) =>
    expect.poll(() => runShell('touch ../clock') || getChangeTime('../clock')).toBeGreaterThan(timeMs);
  const runEarlyTurn = async (startMs, draft = undefined) => {
    await waitUntilAfter(startMs);
    runShell('echo agent >>b');
    await recordTurnStart(store, 't', startMs, draft);
    runShell('echo agent >>a');
    await endTurn();
    return revert('undo');
  };
  await recordLatest(store);
  runShell('echo mine | tee b a');
  const draft = { snapshot: await takeSnapshot(store), finishedMs: 0 };
  expect(await runEarlyTurn(getChangeTime('a'), draft)).toMatchObject({ files: ['a', 'b'], skipped: [] });
  expect(runShell('cat a b')).toBe('mine\nmine\n');

  // No snapshot has the user's edit without the agent's.
  runShell('echo again | tee b a');
  expect(await runEarlyTurn(getChangeTime('a'))).toMatchObject({ files: ['a'], skipped: ['b'] });
  expect(runShell('cat a b')).toBe('again\nagain\nagent\n');

  await recordTurnStart(store, 't', Date.now() + 1000);
  runShell('echo agent >a');
  await waitUntilAfter(getChangeTime('a'));
  runShell('echo mine >b');
  await endTurn(getChangeTime('a'));
  expect(await revert('undo')).toMatchObject({ files: ['a'], skipped: ['b'] });
});

test('an undo that is killed between two files is completed by the next, with the later edits', async () => {
  const { runShell, runTurn, revert } = await createStore(`seq 9 | tee a b c; echo 'b filter=killer' >.gitattributes
    git config filter.killer.smudge 'cat; if rm ../armed; then kill -9 0; fi'`);
  await runTurn('sed -i 1d a b c');
  runShell('echo mine | tee -a a b c ../armed');
  expect(await getErrorCode(revert('undo'))).toBe('undo_incomplete');
  expect(runShell('ls')).toBe('a\nc\n');
  await revert('undo');
  expect(runShell('cat a b c')).toBe(runShell('seq 9; echo mine').repeat(3));
});

test('the oldest checkpoints are dropped once the store exceeds 1 GiB', async () => {
  const { store, runShell, runTurn, revert } = await createStore('true');
  await runTurn('mkdir old; for n in $(seq 110); do echo old $n >old/$n; done');
  await runTurn('rm -r old');
  await runTurn('echo 1 >new');
  // git counts each hard link in full.
  runShell(`head -c 10M /dev/urandom >../large
    for id in $(git --git-dir=.git/covey ls-tree --object-only ${store.readState().checkpoints[0].after}:old); do
      echo .git/covey/objects/\${id:0:2}/\${id:2}; done | xargs -n1 ln -f ../large`);
  await runTurn('echo 2 >new');
  await pruneStore(store);
  expect(store.readState().checkpoints.map(({ number }) => number)).toEqual([3, 4]);
  expect(runShell('find .git/covey -size +1M')).toBe('');
  await revert('undo');
  expect(runShell('cat new')).toBe('1\n');
});

test('an earlier turn is undone through a filter and a rename, but a merge of the base is not', async () => {
  const { runShell, runTurn, revert } = await createStore(`git config filter.rot.clean 'tr a-z n-za-m'
    git config filter.rot.smudge 'tr a-z n-za-m'; echo '*.rot filter=rot' >.gitattributes; echo plain >a.rot; seq 20 >list
    git add .; git commit -qm first; git branch work; touch base; git add .; git commit -qm second; git checkout -q work`);
  await runTurn('echo changed >a.rot; sed -i 1d list; git commit -qam turn');
  await runTurn('mv list moved');
  await revert('undo', 1);
  expect(runShell('cat a.rot; head -1 moved; git log -1 --format=%s')).toBe('plain\n1\nturn\n');
  await runTurn('git merge -q --no-edit main');
  expect(await getErrorCode(revert('undo'))).toBe('turn_shares_history');
});

test('a snapshot has the files of an unfinished merge, and a patch past the size limit is read on its own', async () => {
  const { cwd, store, runShell } =
    await createStore(`echo 0 | tee a b; git add .; git commit -qm 0; git checkout -qb work
    echo 1 >a; rm b; git commit -qam 1; git checkout -q main; echo 2 | tee a b; git commit -qam 2; git merge work || true
    seq 300000 | tee c >d; seq 300000 >e`);
  const index = readFileSync(`${cwd}/.git/index`);
  const { id } = await takeSnapshot(store);
  const files = await readDiff(store, 'HEAD', id);
  expect(files.map(({ path, patch }) => [path, patch?.slice(0, 7)])).toEqual([
    ['a', '@@ -1 +'],
    ['c', '@@ -0,0'],
    ['d', undefined],
    ['e', undefined],
  ]);
  expect((await completeFile(store, 'HEAD', id, files[3])).patch.endsWith('+300000\n')).toBe(true);
  expect(readFileSync(`${cwd}/.git/index`)).toEqual(index);
  runShell('mkdir generated; cd generated; seq 30 | xargs truncate -s 9M');
  await expect(takeSnapshot(store)).rejects.toThrow('exceed 256 MiB; most are in generated');
});

test('every kept line is followed through random edits, and its rows fit and hold all of its text', () => {
  for (let seed = 0; seed < 200; seed++) {
    const { nextInt, nextBoolean, pickItem } = createSeededRandom(seed);
    let lineCount = 0;
    const createLine = () =>
      `${lineCount++}:${Array.from({ length: nextInt(0, 30) }, () => pickItem(['a', ' ', '漢', '@@', '+'])).join('')}`;
    const oldLines = Array.from({ length: nextInt(1, 40) }, createLine);
    const newLines = oldLines.flatMap((line) => [
      ...(nextBoolean(0.1) ? [createLine()] : []),
      ...(nextBoolean(0.15) ? [] : [line]),
    ]);
    newLines.splice(nextInt(0, newLines.length), 0, ...newLines.splice(0, nextInt(0, 2)));
    const toText = (lines) => lines.map((line) => `${line}\n`).join('');
    const patch = structuredPatch('', '', toText(oldLines), toText(newLines), '', '', { context: 3 })
      .hunks.map(
        (hunk) => `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${toText(hunk.lines)}`,
      )
      .join('');
    const mappedLines = oldLines.map((_, index) => mapLine(parsePatch(patch), index + 1));
    expect(mappedLines.map(({ line, isKept }) => (isKept ? line : 0))).toEqual(
      oldLines.map((line) => newLines.indexOf(line) + 1),
    );
    const width = nextInt(12, 90);
    for (const item of buildFileItems({ path: 'file', status: 'modified', added: 0, removed: 0, patch }, [])) {
      if (item.type !== 'line' || item.line.kind === 'hunk') continue;
      const rows = buildItemRows(item, width, 3);
      expect(Math.max(...rows.map(({ left }) => measureSpans(left)))).toBeLessThanOrEqual(width);
      expect(rows.flatMap(({ left }) => left.slice(2).map(({ text }) => text)).join('')).toBe(item.line.text);
    }
  }
});
