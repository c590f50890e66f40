import { randomBytes } from 'node:crypto';
import type { Scope } from '../../base/scope.ts';
import type { DialogRequest } from '../../protocol/conversation.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { GuardInfo } from '../../protocol/records.ts';
import { GUARD_DIALOG_PREFIX } from '../../protocol/status.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createWait, JobQueue } from '../session/waiting.ts';
import { AuditLog } from './audit-log.ts';

const MAX_QUEUED_LINES = 20;
// Timers pause while the machine is suspended, but `until_ms` is wall-clock time, so expiry is polled.
const EXPIRY_CHECK_INTERVAL_MS = 60_000;

/** The state of a guarded pane, to which the user has given scripts restricted access until `settings.until_ms`. */
export class Guard {
  readonly scope: Scope;
  readonly audit: AuditLog;
  readonly lineQueue = new JobQueue(
    MAX_QUEUED_LINES,
    () => new ApiError('pane_guarded', `${MAX_QUEUED_LINES} lines are already waiting`),
  );
  /** Set while a line is waiting for the user's approval. */
  resolveApproval: ((approved: boolean) => void) | undefined;

  constructor(
    private readonly pane: Pane,
    readonly settings: GuardInfo,
  ) {
    this.scope = pane.scope.createChild();
    this.audit = new AuditLog(settings.audit_log, pane.clock);
    this.scope.add(pane.output.on((chunk) => this.audit.addOutput(chunk)));
    this.scope.add(() => this.audit.tryRecord({ event: 'ended' }));
    this.scope.add(pane.clock.after(0, () => this.closeOnExpiry()));
  }

  /** Logs the cursor row as displayed, which for a password contains only the prompt. */
  recordUserLine(): void {
    const { screen } = this.pane.emulator;
    this.audit.tryRecord({ event: 'line', sender: 'person', shown: screen.getText(screen.cursor.y) });
  }

  /** Reports the pane as blocked until the user approves or rejects `line`. */
  requestApproval(parentScope: Scope, line: string, sender: string, reason: string): Promise<boolean> {
    const { status } = this.pane;
    return createWait<boolean>(parentScope, ({ scope, resolve, reject }) => {
      const choices = ['Run it', 'Refuse'].map((label, index) => ({
        label,
        selected: index === 0,
        rejects: index > 0 || undefined,
      }));
      const request = {
        kind: 'command',
        text: line,
        complete: true,
        origin: 'screen',
        details: [`${sender} wants to run this, and ${reason}.`],
      } satisfies DialogRequest;
      const dialog = { id: GUARD_DIALOG_PREFIX + randomBytes(4).toString('hex'), question: line, choices, request };
      this.resolveApproval = resolve;
      scope.add(this.scope.add(() => reject(new ApiError('pane_guarded', 'the guard has ended; nothing was typed'))));
      scope.add(() => {
        this.resolveApproval = undefined;
        if (!this.pane.scope.disposed) status.setOverride(undefined);
      });
      status.setOverride({
        state: 'blocked',
        reason: 'permission',
        message: `${sender} wants to run this, and ${reason}: ${line}`,
        dialog,
      });
    });
  }

  private closeOnExpiry(): void {
    const remainingMs = this.settings.until_ms - Date.now();
    if (remainingMs > 0) {
      const removeTimer = this.scope.add(
        this.pane.clock.after(Math.min(remainingMs, EXPIRY_CHECK_INTERVAL_MS), () => {
          removeTimer();
          this.closeOnExpiry();
        }),
      );
      return;
    }
    this.audit.tryRecord({ event: 'expired' });
    this.pane.closeRequested.emit();
  }
}

export const getGuardState = definePaneState<{ guard?: Guard }>({});
export const getGuard = (pane: Pane): Guard | undefined => getGuardState(pane).guard;
