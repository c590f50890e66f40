import type { Xterm } from './xterm/adapter.ts';

/** Flag 2 is excluded, because covey sends no key repeat or release events. */
const KITTY_FLAGS = 0b11101;
const MAX_KITTY_STACK = 16;
const MODIFY_OTHER_KEYS_RESOURCE = 4;

export interface KeyboardState {
  /** The stack of kitty keyboard flags, with the active flags last. Each screen has a separate stack. */
  main: number[];
  alternate: number[];
  modifyOtherKeys: number;
}

const createInitialState = (): KeyboardState => ({ main: [0], alternate: [0], modifyOtherKeys: 0 });

/** https://sw.kovidgoyal.net/kitty/keyboard-protocol/ and xterm ctlseqs, XTMODKEYS. */
export class KeyboardModes {
  state = createInitialState();

  constructor(
    private readonly xterm: Xterm,
    sendReply: (data: string) => void,
    onSet: (mode: 'kitty' | 'modifyOtherKeys') => void,
  ) {
    xterm.onCsi({ prefix: '?', final: 'u' }, () => sendReply(`\x1b[?${this.kittyFlags}u`));
    xterm.onCsi({ prefix: '>', final: 'u' }, ([flags = 0]) => {
      onSet('kitty');
      if (this.stack.push(flags & KITTY_FLAGS) > MAX_KITTY_STACK) this.stack.shift();
    });
    xterm.onCsi({ prefix: '<', final: 'u' }, ([count]) => {
      this.stack.splice(-(count || 1));
      if (this.stack.length === 0) this.stack.push(0);
    });
    xterm.onCsi({ prefix: '=', final: 'u' }, ([flags = 0, mode]) => {
      onSet('kitty');
      const newFlags = mode === 2 ? this.kittyFlags | flags : mode === 3 ? this.kittyFlags & ~flags : flags;
      this.stack.splice(-1, 1, newFlags & KITTY_FLAGS);
    });
    xterm.onCsi({ prefix: '>', final: 'm' }, ([resource, level = 0]) => {
      if (resource === MODIFY_OTHER_KEYS_RESOURCE) onSet('modifyOtherKeys');
      if (resource === MODIFY_OTHER_KEYS_RESOURCE || resource === 0)
        this.state.modifyOtherKeys = resource ? Math.min(level, 2) : 0;
    });
    xterm.onCsi({ prefix: '>', final: 'n' }, ([resource]) => {
      if (resource === MODIFY_OTHER_KEYS_RESOURCE) this.state.modifyOtherKeys = 0;
    });
    xterm.onCsi({ prefix: '?', final: 'm' }, ([resource]) => {
      if (resource === MODIFY_OTHER_KEYS_RESOURCE) sendReply(`\x1b[>4;${this.state.modifyOtherKeys}m`);
    });
  }

  get kittyFlags(): number {
    return (this.stack.at(-1) as number) & KITTY_FLAGS;
  }

  /** Empties both stacks, and leaves `flags` in force. */
  resetKittyFlags(flags: number): void {
    Object.assign(this.state, { main: [0], alternate: [0] });
    if (flags) this.stack.push(flags);
  }

  /** A program that crashed on the alternate screen may have left flags set there. */
  handleAlternateScreenExit(): void {
    this.state.alternate = [0];
  }

  reset(): void {
    this.state = createInitialState();
  }

  private get stack(): number[] {
    return this.xterm.grid.isAlternate ? this.state.alternate : this.state.main;
  }
}
