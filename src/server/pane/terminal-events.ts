import { getDelayToTick, Timer } from '../../base/clock.ts';
import type { TerminalEvent } from '../../terminal/emulator.ts';
import type { Pane } from './pane.ts';

const TITLE_UPDATE_INTERVAL_MS = 100;
/** kitty's icat queries first and enters raw mode afterwards, which discards a reply that has already arrived. */
const GRAPHICS_REPLY_DELAY_MS = 25;
const LEADING_GLYPH = /^(\S)\ufe0e?\s+/u;
const BRAILLE_GLYPH = /[\u2800-\u28ff]/;

function updateTitle(pane: Pane): void {
  const isSpinner = (glyph: string): boolean =>
    BRAILLE_GLYPH.test(glyph) || pane.settings.catalog.isSpinnerGlyph(glyph);
  const strippedTitle = pane.emulator.title
    .replace(LEADING_GLYPH, (prefix, glyph) => (isSpinner(glyph) ? '' : prefix))
    .trim();
  if (strippedTitle === pane.persisted.strippedTitle) return;
  pane.persisted.strippedTitle = strippedTitle;
  pane.incrementRevision();
}

/** Returns a handler that routes each terminal event to the responsible component of `pane`. */
export function createTerminalEventHandler(pane: Pane): (event: TerminalEvent) => void {
  const titleTimer = new Timer(pane.clock, () => updateTitle(pane));
  pane.scope.add(() => titleTimer.cancel());
  let delayedReplies = '';
  const replyTimer = new Timer(pane.clock, () => {
    pane.input.writeFromTerminal(delayedReplies);
    delayedReplies = '';
  });
  pane.scope.add(() => replyTimer.cancel());
  return (event) => {
    const { monitor } = pane.status;
    switch (event.type) {
      case 'reply':
        // Later replies wait too, because programs rely on their order.
        if (delayedReplies || event.data.startsWith('\x1b_G')) {
          delayedReplies += event.data;
          replyTimer.start(GRAPHICS_REPLY_DELAY_MS);
        } else pane.input.writeFromTerminal(event.data);
        if (!monitor.manifest) pane.foreground.expectChange();
        return;
      case 'title':
        titleTimer.start(getDelayToTick(pane.clock.now(), TITLE_UPDATE_INTERVAL_MS));
        return;
      case 'frame-end':
        pane.damaged.emit();
        monitor.recordOutput(false);
        return;
      case 'cwd':
        pane.persisted.reportedCwd = event.path;
        return;
      case 'program-status':
        monitor.recordProgramStatus(event.payload);
        return;
      case 'reset':
        monitor.recordReset();
        return;
      case 'line-editor-start':
        void pane.staleModes.handleLineEditorStart();
        return;
      case 'shell-mark':
        if (event.mark === 'A') monitor.recordShellPrompt();
        return;
      default:
        pane.terminalEvents.emit(event);
    }
  };
}
