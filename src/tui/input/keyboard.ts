/** Routes each key to a binding, an overlay, a history view or the focused pane. */

import { Timer } from '../../base/clock.ts';
import { parseChord } from '../../config/bindings.ts';
import type { InputModes } from '../../protocol/frames.ts';
import type { Params } from '../../protocol/methods.ts';
import { encodeKey, encodePaste } from '../../screen/input/encode.ts';
import { formatKey, type Key } from '../../screen/input/key.ts';
import { toPhysicalKey } from '../../screen/input/layouts.ts';
import { isPopupAction, runBinding } from '../actions/actions.ts';
import type { App } from '../app.ts';
import { Popup } from '../overlays/popup.ts';
import { RemotePaste } from './remote-paste.ts';

const HINT_DELAY_MS = 500;
/** JSON may encode one character as six bytes, and the size of a request is limited. */
const MAX_MIRRORED_LENGTH = 1_000_000;
const PAGE_STEPS: Record<string, number> = { pageup: -1, pagedown: 1 };

export class Keyboard {
  isPrefixed = false;
  passesDirectKeys = false;
  private readonly hintTimer: Timer;
  private readonly remotePaste: RemotePaste;

  constructor(private readonly app: App) {
    this.remotePaste = new RemotePaste(app);
    this.hintTimer = new Timer(app.clock, () => app.display.redraw());
    app.scope.add(() => this.hintTimer.cancel());
  }

  get shouldShowHints(): boolean {
    return this.isPrefixed && !this.hintTimer.pending;
  }

  handleKey(key: Key): unknown {
    const { app } = this;
    const { settings } = app;
    const typedChord = formatKey(key);
    const isBoundAsTyped =
      settings.keys.prefixes.includes(typedChord) || settings.findBinding(typedChord, this.isPrefixed);
    const chord = isBoundAsTyped ? typedChord : formatKey(toPhysicalKey(key));
    const isPrefix = settings.keys.prefixes.includes(chord);
    if (this.isPrefixed) {
      this.cancelPrefix();
      const job = this.findBoundJob(chord, true);
      if (job) app.setOverlay(undefined);
      if (job) return job();
      return isPrefix && this.dispatchKey(chord, key);
    }
    if (isPrefix) {
      this.isPrefixed = true;
      this.hintTimer.start(HINT_DELAY_MS);
      return this.recordConsumedKey();
    }
    const job = this.findDirectJob(chord);
    if (!job) return this.dispatchKey(chord, key);
    this.recordConsumedKey();
    return job();
  }

  cancelPrefix(): void {
    if (!this.isPrefixed) return;
    this.isPrefixed = false;
    this.hintTimer.cancel();
    this.recordConsumedKey();
  }

  paste(text: string): unknown {
    const { overlay, historyViews } = this.app;
    const copyMode = historyViews.focused?.copyMode;
    if (overlay || copyMode?.search) this.recordConsumedKey();
    this.cancelPrefix();
    if (overlay) return overlay.paste?.(text);
    return this.remotePaste.handlePaste(text) ?? this.pasteToPane(text);
  }

  /** Forwards bytes that decode to no known key, since the pane's program may recognise them. */
  forwardBytes(raw: Buffer): void {
    if (!this.app.overlay && !this.app.historyViews.focused?.copyMode) this.sendToPane(() => raw);
  }

  reportReadOnly(): void {
    this.app.toasts.showNotice(`Read-only: ${this.app.settings.formatActionKey('detach')} detaches`);
  }

  /** Keys that a script bound for the workspace take precedence, except over the `detach` binding. */
  private findBoundJob(chord: string, prefixed: boolean): (() => unknown) | undefined {
    const { app } = this;
    const { connection } = app;
    const configuredBinding = app.settings.findBinding(chord, prefixed);
    const key = prefixed ? `prefix+${chord}` : chord;
    const pane_id = connection.focusedPane?.pane_id;
    const isDetachKey = configuredBinding && 'action' in configuredBinding && configuredBinding.action === 'detach';
    if (pane_id && !isDetachKey && connection.workspace?.keys?.includes(key))
      return () => connection.call('workspace.run_key', { pane_id, key });
    return configuredBinding && (() => runBinding(app, configuredBinding));
  }

  /** Whether the focused program receives `chord`, although it is bound as a direct key. */
  private isPassedThrough(chord: string): boolean {
    const { settings, connection, historyViews } = this.app;
    const binding = settings.findBinding(chord, false);
    const action = binding && 'action' in binding ? binding.action : '';
    if (this.passesDirectKeys) return action !== 'toggle_direct_keys';
    if (!binding || historyViews.focused?.copyMode) return false;
    const { pass_through_programs, pass_through_keys } = settings.config.keys;
    if (!action.startsWith('focus_pane_') && !pass_through_keys.some((text) => parseChord(text)?.key === chord))
      return false;
    const { command = '', foreground_programs = [command] } = connection.focusedPane ?? {};
    // Debian's vim is named vim.basic.
    return foreground_programs.some((name) =>
      [name, name.split('.')[0]].some((stem) => pass_through_programs.includes(stem as string)),
    );
  }

  private findDirectJob(chord: string): (() => unknown) | undefined {
    const { overlay, settings } = this.app;
    if (overlay) {
      const binding = overlay instanceof Popup && settings.findBinding(chord, false);
      if (!binding || !('action' in binding) || !isPopupAction(binding.action)) return undefined;
    }
    return this.isPassedThrough(chord) ? undefined : this.findBoundJob(chord, false);
  }

  private dispatchKey(chord: string, key: Key): unknown {
    const { overlay, connection } = this.app;
    if (!overlay && chord === 'enter' && connection.needsUserAction) return this.app.hosts.signIn(connection);
    if (!overlay) return this.handlePaneKey(chord, key);
    this.recordConsumedKey();
    return overlay.handleKey(chord, key);
  }

  /** Handles a key for the popup, or else for the focused pane. */
  handlePaneKey(chord: string, key: Key): unknown {
    const { historyViews, connection } = this.app;
    const historyView = historyViews.focused;
    const pageStep = PAGE_STEPS[chord];
    // Escape ends scrolling and is not forwarded, because it would interrupt an agent.
    if (!historyView?.copyMode && !(historyView?.scrollback.offset && (pageStep || chord === 'escape'))) {
      const mirroredInput = key.text ? { text: key.text } : { key: formatKey(key) };
      const sendKey = (): void => this.sendToPane((modes) => Buffer.from(encodeKey(key, modes)), mirroredInput);
      // At this key, an agent reads an image from the clipboard of its own machine.
      return (chord === 'ctrl+v' && this.remotePaste.pasteClipboardImage(sendKey)) || sendKey();
    }
    this.recordConsumedKey();
    const paneId = connection.inputPaneId;
    if (!historyView || !paneId) return undefined;
    if (historyView.copyMode) return historyView.copyMode.handleKey(historyView.scrollback, key);
    return pageStep
      ? historyViews.scroll(paneId, pageStep * (historyView.scrollback.height - 1))
      : historyViews.close(paneId);
  }

  pasteToPane(text: string): void {
    const search = this.app.historyViews.focused?.copyMode?.search;
    if (search) search.field.insert(text);
    else this.sendToPane((modes) => Buffer.from(encodePaste(text, modes)), { text, paste: true });
  }

  private sendToPane(
    encode: (modes: InputModes) => Buffer,
    mirroredInput?: Omit<Params<'view.mirror_input'>, 'pane_id'>,
  ): void {
    const { connection, historyViews, options, toasts, settings } = this.app;
    const paneId = connection.inputPaneId;
    if (!paneId) return;
    const pane = connection.findPane(paneId);
    historyViews.close(paneId);
    if (options.readOnly) this.reportReadOnly();
    else if (pane?.exit_code !== undefined)
      toasts.showNotice(`Process exited: ${settings.formatActionKey('close_pane')} closes the pane`);
    else {
      if (pane?.synchronized && mirroredInput) {
        if ((mirroredInput.text?.length ?? 0) > MAX_MIRRORED_LENGTH)
          throw new Error(
            `a paste to synchronized panes is limited to ${MAX_MIRRORED_LENGTH} characters; nothing was pasted`,
          );
        connection.send('view.mirror_input', { pane_id: paneId, ...mirroredInput });
      }
      connection.sendInput(paneId, encode(connection.getScreen(paneId).modes).toString('latin1'));
    }
  }

  /** Records a key that covey handled instead of sending it to a pane. */
  private recordConsumedKey(): void {
    this.app.input.reportActivity();
    this.app.display.redraw();
  }
}
