import { ApiError } from '../../protocol/errors.ts';
import { isAgentSender } from '../agents/attribution.ts';
import type { Input, InputPolicy, InputSource, Sender } from '../pane/input.ts';
import type { Pane } from '../pane/pane.ts';
import { sendInput } from '../pane/typing.ts';
import { type Context, getSender } from '../rpc/context.ts';
import type { Session } from '../session/session.ts';
import { type Guard, getGuard } from './guard.ts';
import { findNonShellReason } from './input-reader.ts';
import { findApprovalReason } from './read-only.ts';

// Short enough for a user to read, and for any terminal to accept in canonical mode.
const MAX_LINE_BYTES = 1000;
const WHOLE_LINE_HINT = 'send one whole line with `covey pane run`';

export function requireUser(context: Context, action: string): void {
  const { peer, session } = context;
  if (peer.origin !== 'person' || !peer.viewer || isAgentSender(session, getSender(context)))
    throw new ApiError('pane_guarded', `the pane is guarded: only the user, from an attached client, can ${action}`);
}

export function describeSender(session: Session, { origin, caller }: Sender): string {
  const location = caller === undefined ? undefined : session.topology.findPane(caller);
  if (!location) return origin === 'agent' ? 'an agent' : `a ${origin}`;
  const { name, detectedStatus } = session.getPane(location.terminalId).status;
  return `${name ?? detectedStatus.agent ?? 'a script'} in ${location.slot.id}`;
}

/** While a pane is guarded, scripts can send it only Ctrl-C and whole lines, which are reviewed and audited. */
export class GuardPolicy implements InputPolicy {
  constructor(
    private readonly session: Session,
    private readonly pane: Pane,
  ) {}

  checkWrite(source: InputSource, hasEnter: boolean): void {
    const error = source === 'script' && this.getControlError();
    if (error) throw error;
    if (source === 'user' && hasEnter) getGuard(this.pane)?.recordUserLine();
  }

  getControlError(): ApiError | undefined {
    return (
      getGuard(this.pane) && new ApiError('pane_guarded', 'the pane is guarded; nothing was done', WHOLE_LINE_HINT)
    );
  }

  handleInput(sender: Sender, input: Input): Promise<void> | undefined {
    const { pane } = this;
    const guard = getGuard(pane);
    if (!guard) return undefined;
    const bytes = (input.text ?? '') + pane.input.encodeKeys(input.keys ?? []);
    if (bytes === '\x03' || bytes === pane.input.encodeKeys(['ctrl+c'])) {
      if (!this.session.hasInteractiveUser()) throw this.recordRejection(guard, sender, 'no user is attached');
      guard.audit.record({ event: 'interrupt', sender: describeSender(this.session, sender) });
      return sendInput(pane, { text: bytes }, 'approved');
    }
    const line = bytes.replace(/\r?\n$|\r$/, '');
    if (line === bytes)
      throw this.recordRejection(guard, sender, 'takes only whole lines, with their Enter', WHOLE_LINE_HINT);
    return this.reviewCommand(sender, line, () =>
      sendInput(pane, { text: line, asPaste: true, keys: ['enter'], isCommand: true }, 'approved'),
    );
  }

  reviewCommand<T>(sender: Sender, line: string, runCommand: () => Promise<T>): Promise<T> | undefined {
    const guard = getGuard(this.pane);
    if (!guard) return undefined;
    const senderName = describeSender(this.session, sender);
    const checkState = (): void => {
      this.pane.status.monitor.scan();
      const reason = this.findBlockingReason(guard);
      if (reason) throw this.recordRejection(guard, sender, reason);
    };
    // These characters could edit the line, or display something other than what runs.
    if (/[\p{Cc}\p{Cf}\u2028\u2029]/u.test(line) || Buffer.byteLength(line) > MAX_LINE_BYTES || /\\$/.test(line)) {
      throw this.recordRejection(
        guard,
        sender,
        `takes one line of plain text a call, of ${MAX_LINE_BYTES} bytes at most`,
        WHOLE_LINE_HINT,
      );
    }
    return guard.lineQueue.run(async () => {
      checkState();
      const approvalReason =
        guard.settings.confirm === 'all'
          ? 'every line requires approval'
          : (findApprovalReason(line) ?? (await findNonShellReason(this.pane, sender.scope)));
      checkState();
      if (approvalReason) {
        guard.audit.record({ event: 'held', sender: senderName, line, why: approvalReason });
        if (!(await guard.requestApproval(sender.scope, line, senderName, approvalReason)))
          throw this.recordRejection(guard, sender, 'the user rejected the line');
        checkState();
      }
      guard.audit.record({ event: 'line', sender: senderName, line, approved: approvalReason ? true : undefined });
      return runCommand();
    });
  }

  private findBlockingReason(guard: Guard): string | undefined {
    const { status, input } = this.pane;
    if (guard.scope.disposed || Date.now() > guard.settings.until_ms) return 'the guard has expired';
    if (!this.session.hasInteractiveUser()) return 'no user is attached';
    if (status.detectedStatus.reason === 'auth') return 'it is asking for a password, which only the user may type';
    if (status.detectedStatus.state === 'blocked') return 'it has a dialog open';
    return input.hasDraft ? 'the user has typed an incomplete line' : undefined;
  }

  private recordRejection(guard: Guard, sender: Sender, reason: string, hint?: string): ApiError {
    // The text is not logged, because it may be a password.
    guard.audit.tryRecord({ event: 'refused', sender: describeSender(this.session, sender), why: reason });
    return new ApiError('pane_guarded', `the pane is guarded, and ${reason}; nothing was typed`, hint);
  }
}
