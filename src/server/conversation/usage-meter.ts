/** Combines what an agent's transcript, status line and screen say about its model, context, cost and limits. */
import { withoutUndefined } from '../../base/json.ts';
import { readScreenUsage } from '../../detect/usage/screen-usage.ts';
import type { Usage } from '../../protocol/conversation.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines } from '../pane/reading.ts';
import { getConversationState } from './state.ts';

export class UsageMeter {
  usage: Usage | undefined;
  private screenUsage: Usage = {};

  constructor(private readonly pane: Pane) {}

  /** The screen is read only if it shows the input box (`isIdle`), because a dialog may show any text. */
  update(recordedUsage: Usage | undefined, isIdle: boolean): void {
    if (isIdle) this.screenUsage = readScreenUsage(getScreenLines(this.pane).filter((line) => line.trim()));
    const { reportedUsage = {} } = getConversationState(this.pane);
    const usage = withoutUndefined({ ...this.screenUsage, ...withoutUndefined(reportedUsage), ...recordedUsage });
    const { context_tokens, context_window } = usage;
    if (context_tokens !== undefined && context_window) {
      const computedPercent = Math.min(100, Math.round((1000 * context_tokens) / context_window) / 10);
      // An agent that compacts before the end of its window warns of that on the screen.
      const warningPercent = this.screenUsage.context_window ? 0 : (this.screenUsage.context_percent ?? 0);
      usage.context_percent = Math.max(computedPercent, warningPercent);
    }
    const newUsage = Object.keys(usage).length > 0 ? usage : undefined;
    if (JSON.stringify(newUsage) === JSON.stringify(this.usage)) return;
    this.usage = newUsage;
    this.pane.changed.emit();
  }

  clear(): void {
    this.screenUsage = {};
    this.usage = undefined;
  }
}
