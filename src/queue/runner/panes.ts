/**
 * The queue's panes. Each label contains the number of the journal line that requested the pane, so a new runner can
 * find it.
 */

import { toSlug } from '../../base/text.ts';
import { ApiError, isApiError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { computeShortHash } from '../input/read.ts';
import type { Call } from '../request.ts';

export type LaunchParams = Pick<Params<'agent.start'>, 'kind' | 'args' | 'argv' | 'cwd' | 'env'>;

const GONE_ERROR_CODE = /^((agent_|agent_pane_|pane_)not_found|agent_not_running|cancelled)$/;
export const isGoneError = (error: unknown): boolean => isApiError(error) && GONE_ERROR_CODE.test(error.code);

export function ignoreGoneError(error: unknown): undefined {
  if (!isGoneError(error)) throw error;
}

export class QueuePanes {
  private readonly queueHash: string;

  constructor(
    readonly call: Call,
    queuePath: string,
  ) {
    this.queueHash = computeShortHash(queuePath, 6);
  }

  /** The label is also used as an agent name, so it has at most 32 characters. */
  buildLabel(id: string, step: number): string {
    return `${toSlug(/^[a-z]/i.test(id) ? id : `t${id}`, 18)}-${this.queueHash}-${step.toString(36)}`;
  }

  async find(label: string): Promise<PaneInfo | undefined> {
    const pane = (await this.call('pane.list', {})).panes.find((pane) => pane.label === label);
    if (pane?.guard) throw new ApiError('pane_guarded', 'its pane has been guarded, and is left alone');
    return pane;
  }

  /** Opens a pane in a new tab, muted unless it is blocked. Returns undefined if the pane has already closed. */
  async open(label: string, title: string, launch: LaunchParams): Promise<PaneInfo | undefined> {
    try {
      const { agent } = await this.call('agent.start', { name: label, ...launch, wait: false });
      const { pane_id } = agent;
      await this.call('pane.mute', { pane_id, unless_blocked: true });
      await this.call('pane.report_metadata', { pane_id, source: 'queue', display_agent: title });
      await this.call('pane.move', { pane_id, destination: { type: 'new_tab', label: title } });
    } catch (error) {
      if (!isApiError(error, 'outcome_unknown') && !isApiError(error, 'agent_name_taken')) ignoreGoneError(error);
    }
    return this.find(label);
  }

  /** Calls `getActiveLabels` after `pane.list` returns, so that a pane opened meanwhile is not closed as an orphan. */
  async closeOrphans(runnerPaneId: string | undefined, getActiveLabels: () => Set<string>): Promise<void> {
    const { panes } = await this.call('pane.list', {});
    const activeLabels = getActiveLabels();
    const orphans = panes.filter(
      ({ pane_id, label = '', guard }) =>
        label.includes(`-${this.queueHash}-`) && !activeLabels.has(label) && !guard && pane_id !== runnerPaneId,
    );
    const closePane = ({ pane_id }: PaneInfo): Promise<unknown> =>
      this.call('pane.close', { pane_id }).catch(
        (error) => isApiError(error, 'outcome_unknown') || ignoreGoneError(error),
      );
    await Promise.all(orphans.map(closePane));
  }
}
