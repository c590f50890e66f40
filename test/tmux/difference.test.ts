import { expect, test } from 'vitest';
import { createSeededRandom } from '../support/random.ts';
import { alignLayouts } from './layout-differences.ts';
import { isTmuxUnavailable, LIST_ALL_PANES, startTmuxPair } from './support.ts';

// Seeds 2 and 13 reach the two differences in layout-differences.ts.
const SEEDS = process.env.TMUX_SEEDS?.split(',').map(Number) ?? [1, 2, 13];
const FIXED_COMMANDS = `ls
new -d -s work -n one -P cat
new -d -s work cat
new -d -s a.b -n two -x 200 -y 50 -P -F #{pane_id}#{session_name} -- cat
has -t wo
has -t =wo
has -t w*k
has -t nope
send -t nope x
send -t work:9 x
send -t work:0.4 x
bogus
kill
ls -Z
new -s other
attach -t work
neww -t work -n logs -P cat
neww -t work:1 cat
neww -d -t work:5 -n five -P cat
neww -a -t work:0 -n after -P cat
lsw -t work
lsw -a
splitw -d -t %0 -h -l 70% -P -F #{pane_id} -- cat
splitw -t %0 -b -P cat
resizep -t %0 -x 30%
${LIST_ALL_PANES}
selectp -t %0 -T lead
display -p -t %0 #T|#{?pane_active,yes,no}|#{==:#S,work}|#{m:w*,#S}|##|#{NOPE}|#{=2:session_name}|#{pane_current_command}|#{pane_start_command}
display -p -t nope x#{pane_id}
show -Av mouse
show -gv focus-events
set -g history-limit 50000 ; show -g history-limit
set -g mouse on ; display -p #{mouse}
set -g mouse maybe
set -g nope 1
set -t work @k a#b ; show -t work @k ; display -p -t work #{@k}
show -t work @none
show -q -t work @none
show -t work -A status
set -t nope @k v
set -p -t %1 remain-on-exit failed ; show -p -t %1
setenv -t work K V ; showenv -t work K
showenv -t work NOPE
setb -b b hello ; showb -b b
pasteb -b nope -t work
deleteb -b b
deleteb -b b
respawnp -t %0 cat
respawnp -k -t %0 cat
breakp -d -s %5 -t work: -n broken -P
joinp -h -s %5 -t %1
resizew -t a_b -x 120 -y 41
${LIST_ALL_PANES}
capturep -p -t %1 -S -5 -E 3
lsc
detach
wait -S done ; wait done
wait -U done
rename -t a_b work
rename -t a_b z ; ls -F #S
killw -t work:logs
kill-session -t work
${LIST_ALL_PANES}`;

test.skipIf(isTmuxUnavailable)(
  'a fixed command sequence produces the same output as tmux (needs tmux 3.3 or newer)',
  async () => {
    const { expectSameResult } = await startTmuxPair();
    for (const line of FIXED_COMMANDS.split('\n')) await expectSameResult(line, expect.soft);
  },
);

test.skipIf(isTmuxUnavailable)(
  'keys, pastes and captures produce the same output as tmux (needs tmux 3.3 or newer)',
  async () => {
    const { runRealTmux, runCoveyTmux, expectSameResult } = await startTmuxPair();
    const waitForText = (text) =>
      Promise.all(
        [runRealTmux, runCoveyTmux].map((runCommand) =>
          expect.poll(async () => (await runCommand(['capturep', '-pJ'])).stdout, { timeout: 20_000 }).toContain(text),
        ),
      );
    await expectSameResult(['new', '-d', '-x', '40', '-y', '10', 'stty raw -echo opost; seq 30; cat -v']);
    await waitForText('30');
    await expectSameResult('send a Space Enter C-c M-x Up BSpace BTab Escape F5 PPage DC 0x41 ^a word\\;');
    await expectSameResult('setb one\ntwo ; pasteb -d ; send -l Enter END');
    await waitForText('END');
    for (const range of ['-p', '-pJ', '-p -S -', '-p -S -3 -E 2', '-p -S 4 -E -2'])
      await expectSameResult(`capturep ${range}`);
  },
);

test.skipIf(isTmuxUnavailable).each(SEEDS)(
  'random sequence %i produces the same output as tmux (needs tmux 3.3 or newer)',
  async (seed) => {
    const tmuxPair = await startTmuxPair();
    const { expectSameResult } = tmuxPair;
    const { pickItem, nextInt } = createSeededRandom(seed);
    const pickSession = () => pickItem(['a', 'ab', 'c']);
    const pickWindow = () => pickItem([`${pickSession()}:${nextInt(0, 2)}`, `@${nextInt(1, 4)}`, `${pickSession()}:`]);
    const pickPane = () => pickItem([`%${nextInt(1, 8)}`, `${pickSession()}:.${nextInt(0, 2)}`, pickWindow()]);
    const generateSplit = () =>
      `splitw ${pickItem(['-h', '-v', '-dh', '-bv'])}${pickItem(['', ' -l 40%'])} -t ${pickPane()} -P cat`;
    const commandGenerators = [
      generateSplit,
      generateSplit,
      generateSplit,
      () => `new -d -s ${pickSession()} -n w -x 400 -y 200 -P cat`,
      () => `neww ${pickItem(['-P', '-dP'])} -n n${nextInt(0, 3)} -t ${pickWindow()} cat`,
      () => `swapp ${pickItem(['-s', '-ds'])} ${pickPane()} -t ${pickPane()}`,
      () => `rotatew ${pickItem(['-U', '-D'])} -t ${pickWindow()}`,
      () => `swapw ${pickItem(['-s', '-ds'])} ${pickWindow()} -t ${pickWindow()}`,
      () => `movew ${pickItem(['-s', '-ds', '-as'])} ${pickWindow()} -t ${pickSession()}:${nextInt(0, 3)}`,
      () => `selectp ${pickItem(['-L', '-R', '-U', '-D'])} -t ${pickPane()}`,
      () => `killp -t ${pickPane()}`,
      () => `killw -t ${pickWindow()}`,
      () => `selectp -t ${pickPane()}`,
      () => `selectw -t ${pickWindow()}`,
      () =>
        `selectl -t ${pickWindow()} ${pickItem(['tiled', 'even-horizontal', 'even-vertical', 'main-vertical', 'main-horizontal'])}`,
      () => `resizep -t ${pickPane()} ${pickItem(['-L', '-R', '-U', '-D'])} ${nextInt(1, 5)}`,
    ];
    for (const name of ['keep', 'ab', 'c'])
      expect((await expectSameResult(`new -d -s ${name} -n w -x 400 -y 200 cat`)).code).toBe(0);
    for (let step = 0; step < 60; step++) {
      const command = pickItem(commandGenerators)();
      if ((await expectSameResult(command)).code !== 0) continue;
      await alignLayouts(tmuxPair, command);
      await expectSameResult(LIST_ALL_PANES);
    }
  },
);

test.skipIf(isTmuxUnavailable)('capture-pane -J keeps written trailing spaces (needs tmux 3.3 or newer)', async () => {
  const { runRealTmux, runCoveyTmux, expectSameResult } = await startTmuxPair();
  const script = `printf 'old  \\n   \\n%045d  \\n\\033[31mred\\033[m \\nplain\\nnew   \\nEND ' 0; cat`;
  await expectSameResult(['new', '-d', '-x', '40', '-y', '10', script]);
  for (const runCommand of [runRealTmux, runCoveyTmux])
    await expect.poll(async () => (await runCommand(['capturep', '-p'])).stdout).toContain('END');
  expect((await expectSameResult('capturep -pJ')).stdout).toMatch(/^old {2}\n {3}\n0{45} {2}\nred \n/);
  await expectSameResult('capturep -p -S -');
  expect((await runCoveyTmux(['capturep', '-peJ'])).stdout).toContain('\nnew   \n');
  expect((await runCoveyTmux(['lsp'])).stdout).toMatch(/\[history 0\/\d+, \? bytes\]/);
});
