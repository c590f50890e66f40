import { expect, test } from 'vitest';
import { isTmuxUnavailable, LIST_ALL_PANES, startTmuxPair, TMUX_RELEASE } from './support.ts';

/** In a line, `^` stands for a space inside an argument. A line that starts with `3.3 ` changed in later releases. */
const SEQUENCES = {
  'window moves': `new -d -s a -n a0 cat ; neww -n a1 cat ; neww -n a2 cat ; splitw cat ; new -d -s b -n b0 cat
movew -s a:1 -t a:1
movew -s a:1 -t a:2
movew -s a:1 -t a:7
movew -d -s a:7 -t a:4
movew -a -s a:4 -t a:0
movew -b -s a:2 -t a:0
movew -s a:a2 -t b:
movew -r -t a
swapw -s a:0 -t a:1
swapw -d -s a:0 -t b:1
swapw -s b:0 -t a:1
movew -k -s b:0 -t a:0
neww -k -t a:0 -n k -P cat
neww -dk -t a:1 -n k2 -P cat
neww -b -t a:0 -n before -P cat
neww -a -t a:9 -n nine -P cat
neww -t a:+2 -n plus -P cat
neww -S -t a: -n k cat
selectw -n -t a
selectw -l -t a
selectw -T -t a:
selectw -t a:{previous}
renamew -t a:nine a\\b
unlinkw -t a:k2
unlinkw -k -t a:k2
respawnw -t b:
splitw -t b: cat ; respawnw -k -t b: cat
movew -s b: -t a:20`,
  'pane moves': `new -d -s a -n w -x 120 -y 60 cat
lastp
splitw -h cat ; splitw cat ; splitw -t %0 -l 10 cat
lastp
selectp -l
selectp -L ; selectp -L ; selectp -U
display -p -t {top-left} #D ; display -p -t a:0.{bottom-right} #D ; display -p -t top #D ; display -p -t {left} #D
display -p -t {bottom} #D ; display -p -t {top-right} #D ; display -p -t {right-of} #D ; display -p -t {down-of} #D
swapp -s %0 -t %2
swapp -d -s %1 -t %2
swapp -U
swapp -D -t %3
rotatew
rotatew -D ; rotatew -D
swapp -s {marked}
selectp -m -t %1 ; lsp -F #{pane_marked}#{pane_marked_set}#F
neww -n x cat ; swapp
selectp -M ; swapp -d -s %1 -t %0
joinp -s %3 -t %4
movep -d -s %3 -t a:1
joinp -f -s %2 -t %3
splitw -f -t a:1 cat
splitw -fbh -l 30 -t a:1 cat
splitw -Z -t a:1 cat ; display -p -t a:1 #{window_visible_layout}
lastp -Z -t a:1
rotatew -Z -t a:1
breakp -b -n y -s %3 -t a:0 -P
breakp -d -s %3 -t a:8`,
  layouts: `new -d -s a -n w -x 122 -y 62 cat ; splitw cat ; splitw -h cat
selectl 56c3,122x62,0,0{40x62,0,0,7,81x62,41,0[81x20,41,0,8,81x41,41,21,9]}
3.3 selectl -E -t %2
selectl -o
nextl
nextl
prevl
resizep -D 3 ; selectl
3.3 selectl -p ; selectl -p
set -w main-pane-width 30% ; set -w other-pane-width 21 ; resizew -y 61 ; selectl main-vertical
set -w window-size manual ; resizew -R 10 ; resizew -U 4
killp -t %1 ; selectl 56c3,122x62,0,0{40x62,0,0,7,81x62,41,0[81x20,41,0,8,81x41,41,21,9]}`,
  'options, environment and buffers': `new -d -s a -n w cat
show -w ; set -w automatic-rename on ; show -w
set -p @k pane ; set -w @k window ; set -wU @k ; show -p ; show -w
set -g history-l 77 ; show -g history-l
show -g status-f
set -g status-position x
set -g base-index -1
set -g status[1] a
set -g default-shell /nope
set -g status ; show -gv status ; set -g mouse ; show -g mouse
set -go status-left x
set -ga status-left x ; show -g status-left
set -g update-environment A^B ; set -ga update-environment C ; set -gu update-environment[1] ; show -g update-environment
show -A update-environment ; display -p #{update-environment[2]} ; show -g update-environment[9]
set -s command-alias[100] say=display^-p ; show -s command-alias
say hello
setenv A a"$\`\\b ; setenv -r B ; showenv -s A ; showenv -s B
setenv -h H 1 ; setenv -F F #S ; showenv -h ; showenv H ; showenv F ; display -p #{H}
lsb
setb one ; setb -b named a"\\é\t ; setb two ; lsb
setb -b buffer0 -n first ; lsb -F #{buffer_name}:#{buffer_size} -f #{m:*i*,#{buffer_name}}
setb -b nope -n x
set -g buffer-limit 2 ; setb 3 ; setb 4 ; lsb -F #{buffer_sample}
lscm -F #{command_list_name}/#{command_list_alias} new-window`,
  formats: `new -d -s abc -n w1 cat ; neww -n w2 cat ; splitw cat ; set @v a/b.c^#S ; set @t 1700000000 ; set @u 漢字x
display -p #{s/b/X/:session_name}|#{s/(a)(.)/\\2\\1/;=2:session_name}|#{s/[A-Z]/_/i:@v}|#{s|/|-|:@v}
display -p #{=/2/...:@v}|#{=/-2/..:@v}|#{p6:@u}|#{p-6:@u}|#{=3:@u}|#{w:@u}|#{n:@u}
display -p #{e|+:1,2}|#{e|*|f|3:1.5,3}|#{e|/:7,2}|#{e|m:7,4}|#{e|<:2,10}|#{e|-|f:1,#{window_panes}}
display -p #{m/r:^a.c$,#S}|#{m/ri:B,#S}|#{m/i:A*,#S}|#{a:98}|#{c:red}|#{c:colour200}|#{N:w1}|#{N/s:w1}
display -p #{W:#I#W,[#I]}|#{P:#D,(#D)}|#{S:#S}|#{E:@v}|#{b:@v}|#{d:@v}|#{q:@v}|#{q/h:@v}|#{t:@t}
ls -F #{t/f/%Y:@t}|#{m/r:^[[:alpha:]]+$,#S}
display -p #{?nope,a,b}|#{?#{==:#S,abc},x#,y,z}|#{l:#{a}}|#[fg=red]#S|##[x]|#{UNSET_NAME}|#{@unset}
lsw -F #{window_start_flag}#{window_end_flag}#{session_stack}#{active_window_index}#{window_format}#{pane_format}`,
  hooks: `new -d -s a -n w cat ; set -g @log :
set-hook -g nope ls
set-hook -g after-new-window neww^-d^-t^a:^-n^"x^y"^cat ; set-hook -ga after-new-window display^-p^"#{hook}^#W"
show-hooks -g after-new-window ; show -g after-new-window[1]
neww -n made cat
set-hook -gu after-new-window ; show-hooks -g after-new-window
set-hook -t a after-split-window selectl^even-horizontal ; show-hooks -t a ; resizew -x 81 ; splitw -t a: cat
set-hook -g session-created set^-gaF^@log^"+#{hook_session_name}"
set-hook -g session-closed set^-gaF^@log^"_#{hook_session_name}"
set-hook -g session-renamed set^-gaF^@log^"=#S"
set-hook -g window-renamed set^-gaF^@log^"#{hook_window}#{hook_window_name}"
set-hook -g pane-exited set^-gaF^@log^"exit#{hook_pane}"
new -d -s b -n w cat
rename -t b c
renamew -t c: named
killp -t %3
kill-session -t c
set-hook -R -t a: session-renamed
show -gv @log`,
};

test.skipIf(isTmuxUnavailable).each(Object.keys(SEQUENCES))(
  '%s give the same output as tmux (needs tmux 3.3 or newer)',
  async (name) => {
    const { expectSameResult } = await startTmuxPair();
    for (const line of SEQUENCES[name].split('\n')) {
      if (line.startsWith('3.3 ') && TMUX_RELEASE > 3.3) continue;
      const args = line.replace(/^3\.3 /, '').split(' ');
      await expectSameResult(
        args.map((arg) => arg.replace(/(?<!:)\^/g, ' ')),
        expect.soft,
      );
      if (/moves|layouts|hooks/.test(name)) await expectSameResult(LIST_ALL_PANES);
    }
  },
);

test.skipIf(isTmuxUnavailable)(
  'cursor variables, capture-pane -N and send-keys -R match tmux (needs tmux 3.3 or newer)',
  async () => {
    const { runRealTmux, runCoveyTmux, expectSameResult } = await startTmuxPair();
    const variables = `cursor_x cursor_y cursor_flag cursor_character insert_flag origin_flag wrap_flag keypad_flag
    keypad_cursor_flag mouse_any_flag mouse_button_flag mouse_sgr_flag scroll_region_upper scroll_region_lower C:END`;
    const format = variables
      .split(/\s+/)
      .map((name) => `#{${name}}`)
      .join('|');
    const modes = ['?25l', '4h', '?1h', '?1002h', '?1006h', '2;4r'].map((mode) => `\\033[${mode}`).join('');
    await expectSameResult([
      'new',
      '-d',
      '-x',
      '20',
      '-y',
      '5',
      `printf '${modes}\\033=%-20s\\n%-20s\\033[2;2H' a 'END\\'; cat`,
    ]);
    for (const runCommand of [runRealTmux, runCoveyTmux])
      await expect
        .poll(async () => (await runCommand(['display', '-p', '#{cursor_x}#{cursor_y}'])).stdout)
        .toBe('11\n');
    await expectSameResult(['display', '-p', format]);
    expect((await expectSameResult('capturep -pN')).stdout).toMatch(/^a {19}\nEND/);
    await expectSameResult('send -R ; capturep -p');
    await expectSameResult(['display', '-p', format]);
  },
);

test.skipIf(isTmuxUnavailable)('synchronize-panes copies keys as tmux does (needs tmux 3.3 or newer)', async () => {
  const { runRealTmux, runCoveyTmux, expectSameResult, call } = await startTmuxPair();
  await expectSameResult(
    'new -d cat ; setw synchronize-panes ; splitw cat ; splitw cat ; set -p synchronize-panes off',
  );
  expect((await call('pane.list')).panes.map(({ synchronized }) => synchronized)).toEqual([
    'active',
    'active',
    undefined,
  ]);
  await expectSameResult(
    'send -t %0 a ; send -t %2 b ; setw synchronize-panes off ; send -t %0 . ; send -t %1 . ; send -t %2 .',
  );
  for (const runCommand of [runRealTmux, runCoveyTmux])
    await expect
      .poll(async () => (await runCommand(['lsp', '-F', '#{C/r:^a\\.$}#{C/r:^b\\.$}'])).stdout)
      .toBe('10\n10\n01\n');
});
