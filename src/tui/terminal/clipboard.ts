import { spawn } from 'node:child_process';
import { findExecutable } from '../../host/process/spawn.ts';
import type { OuterTerminal } from './outer.ts';

function findClipboardCommand(env: NodeJS.ProcessEnv, isRemote: boolean): string[] | undefined {
  const commands = [
    !isRemote && process.platform === 'darwin' && ['pbcopy'],
    !isRemote && env.WAYLAND_DISPLAY && ['wl-copy'],
    !isRemote && env.DISPLAY && ['xclip', '-selection', 'clipboard'],
    !isRemote && env.DISPLAY && ['xsel', '--input', '--clipboard'],
    // By default tmux ignores OSC 52 from its panes, but sends its own.
    env.TMUX && ['tmux', 'load-buffer', '-w', '-'],
  ];
  return commands.filter((argv) => Array.isArray(argv)).find(([name = '']) => findExecutable(name, env.PATH ?? ''));
}

/** Copies through both OSC 52 and the system's clipboard command, because a terminal does not acknowledge OSC 52. */
export class Clipboard {
  /** The newest text not yet passed to the command. Only one command runs at a time, however often a program copies. */
  private pendingText: string | undefined;
  private isRunning = false;
  private lastText = '';

  constructor(private readonly terminal: OuterTerminal) {}

  write(text: string): void {
    this.terminal.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
    this.pendingText = text;
    this.lastText = text;
    this.runCommand();
  }

  /** Whether `pastedText` is what covey last wrote, apart from the characters that a terminal may change in a paste. */
  hasWritten(pastedText: string): boolean {
    const normalize = (text: string): string => text.replace(/[^!-~]/g, '');
    return normalize(pastedText) === normalize(this.lastText);
  }

  private runCommand(): void {
    if (this.isRunning || this.pendingText === undefined) return;
    const [name, ...args] = findClipboardCommand(process.env, this.terminal.traits.isRemote) ?? [];
    if (!name) return;
    const child = spawn(name, args, { stdio: ['pipe', 'ignore', 'ignore'], detached: true });
    child.stdin.on('error', () => {}).end(this.pendingText);
    this.pendingText = undefined;
    this.isRunning = true;
    const onFinished = (): void => {
      this.isRunning = false;
      this.runCommand();
    };
    child.on('error', onFinished).on('exit', onFinished).unref();
  }
}
