import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { fillCommand } from '../../src/queue/core/shell-template.ts';
import { readTasks } from '../../src/queue/input/read.ts';
import { createSeededRandom } from '../support/random.ts';

const VALUE = `a  'b' "c" $(echo d) \`echo e\` \\ \\\\ * ; & ) }\nEOF\n $HOME {{id}} $&`;
// Each word expands to the value of the nested word or command.
const WORDS = ['{{item}}', '"{{item}}"', "'{{item}}'", `"\${unset:-{{item}}}"`, `\${unset-{{item}}}`];
const SUBSTITUTIONS = [
  (command) => `"$(${command}\n)"`,
  (command) => `"$( (${command}\n) )"`,
  (command) => `"\${unset:-$(${command}\n)}"`,
  (command) => (/[`\\]/.test(command) ? `"$(${command}\n)"` : `"\`${command}\n\`"`),
];
const NOISE = [
  '',
  "# it's (\n",
  `: \\" "'" '"' \\) ")" a#'b'; `,
  `: $((1 << (2))) $$ $# \${HOME}#'x'; `,
  ': $(:)#"\n"; ',
  ": <<'END'\nit's \"\nEND\n",
  ': `echo`; : \\\n  x; ',
  'case a in a) ;; esac; ',
];

function generateCommand(random, depth) {
  const noise = random.pickItem(NOISE);
  const nested = depth > 0 && generateCommand(random, depth - 1);
  if (random.nextBoolean(0.25)) {
    const body = nested ? `$(${nested}\n)` : '{{item}}';
    return `${noise}cat <<EOF${depth}\n${body}\nEOF${depth}`;
  }
  return `${noise}printf '%s\\n' ${nested ? random.pickItem(SUBSTITUTIONS)(nested) : random.pickItem(WORDS)}`.replace(
    "'%s\\n'",
    "'%s\n'",
  );
}

test.each(['/bin/sh', 'bash'])('in %s, a random command prints the exact value or is refused', (shell) => {
  const random = createSeededRandom(2);
  let acceptedCount = 0;
  for (let index = 0; index < 80; index++) {
    const command = generateCommand(random, random.nextInt(0, 2));
    let filled: ReturnType<typeof fillCommand>;
    try {
      filled = fillCommand(command, () => VALUE);
    } catch (error) {
      expect(error.message).toContain('cannot be substituted');
      expect(command).toContain('case');
      continue;
    }
    acceptedCount++;
    const env = { ...filled.env, PATH: process.env.PATH };
    expect(
      execFileSync(shell, ['-c', filled.script], { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] }),
      command,
    ).toBe(`${VALUE}\n`);
  }
  expect(acceptedCount).toBeGreaterThan(55);
});

test.each([
  "cat <<'EOF'\n{{item}}\nEOF",
  'cat <<{{item}}\nx\n',
  'echo "$(case a in a) echo {{item}};; esac)"',
  'echo $(( {{item}} + 1 ))',
  'echo `echo \\"{{item}}\\"`',
  'echo \\{{item}}',
  `echo "\${{item}}"`,
  "echo $'{{item}}'",
  `echo \${HOME:{{item}}}`,
])('%j is refused when the file is read', (command) => {
  expect(() => readTasks('items', 'a', { command })).toThrow('items:1: {{item}} cannot be substituted');
});
