/** Runs each shell in a pane and sends real Tab key presses. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSystemProgram } from '../../../src/host/process/spawn.ts';
import { createCliUserWithSession } from '../support.ts';

const SHELLS = {
  bash: { rc: '.bashrc', text: 'PS1="ready> "; eval "$(covey completion bash)"' },
  zsh: { rc: '.zshrc', text: 'PS1="ready> "; autoload compinit; compinit -uD; eval "$(covey completion zsh)"' },
  fish: {
    rc: 'rc.fish',
    text: 'function fish_prompt; echo "ready> "; end; covey completion fish | source',
    args: ['-N', '-C', 'source rc.fish'],
  },
};

for (const [shell, { rc, text, args = [] }] of Object.entries(SHELLS)) {
  test.skipIf(!findSystemProgram(shell))(
    `${shell} completes commands, pane ids, flags, choices and files`,
    async () => {
      const { execCovey, fetchResult, home } = await createCliUserWithSession();
      writeFileSync(join(home, rc), text);
      writeFileSync(join(home, 'unusual.toml'), '');
      await fetchResult(['workspace', 'create', '--', shell, ...args]);
      await fetchResult('pane wait-output w2:p1 --match ready>');
      await execCovey(['pane', 'send-text', 'w2:p1', 'covey pane rea\tw2:\t--sou\tvis\t--raw; covey up unu\t']);
      const expectedLine = 'covey pane read w2:p1 --source visible --raw; covey up unusual.toml';
      await expect
        .poll(async () => (await execCovey('pane read w2:p1')).stdout, { interval: 200 })
        .toContain(expectedLine);
    },
  );
}
