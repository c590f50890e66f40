import type { Clock } from '../base/clock.ts';
import type { Dialog } from '../protocol/conversation.ts';
import type { ParsedParams } from '../protocol/methods.ts';
import type { AgentSession } from '../protocol/records.ts';
import type { ScreenView } from '../screen/view.ts';
import type { Foreground } from './agent-identifier.ts';
import type { Catalog, Manifest } from './catalog.ts';
import type { DetectedStatus } from './detected-status.ts';
import { buildExplanation, type Explanation } from './explain.ts';
import { FrameFilter } from './frame-filter.ts';
import type { SavedHooks } from './reports/hooks.ts';
import type { ProgramRecord } from './reports/program-status.ts';
import { ScanScheduler } from './scan-scheduler.ts';
import { getSelectionKeys, type Menu } from './screen/menu.ts';
import type { ScreenScan } from './screen/screen-scan.ts';
import { extractTurnText } from './screen/turn-text.ts';
import { StatusDebouncer } from './status-debouncer.ts';
import { type Evaluation, StatusEvaluator } from './status-evaluator.ts';

export type { DetectedStatus };

export interface SavedMonitor {
  version: number;
  detectedStatus: DetectedStatus;
  identifier: { process?: string; screenAgentId?: string; foreground: Foreground };
  hooks: SavedHooks;
  records: ProgramRecord[];
  inMenu: boolean;
}

interface Options {
  clock: Clock;
  screen: ScreenView;
  getCatalog: () => Catalog;
  onChange(detectedStatus: DetectedStatus): void;
  /** Called when the result of `save` may have changed for a reason other than output. */
  onDirty?(): void;
  /** Whether the screen belongs to another program for now, so that it says nothing about the agent. */
  isPaused?(): boolean;
}

/** The scan interval for a non-agent program whose cursor is in column 0, where no prompt can be waiting for input. */
const PLAIN_OUTPUT_SCAN_INTERVAL_MS = 500;

const BURST_MS = 500;
const MAX_REPORTS_PER_BURST = 50;

/**
 * Tracks one pane's status. Scans the screen only after output or a report, and publishes a change after debouncing it.
 */
export class StatusMonitor {
  private readonly evaluator: StatusEvaluator;
  private readonly scheduler: ScanScheduler;
  private readonly frameFilter: FrameFilter;
  private readonly debouncer = new StatusDebouncer();
  private detectedStatus: DetectedStatus = { state: 'unknown' };
  private reportBurst = { sinceMs: 0, count: 0 };
  private disposed = false;

  constructor(private readonly options: Options) {
    const { clock, screen, getCatalog } = options;
    const isPlainOutput = (): boolean =>
      this.detectedStatus.state === 'unknown' && !this.detectedStatus.agent && screen.cursor.x === 0;
    this.evaluator = new StatusEvaluator(screen, getCatalog);
    this.frameFilter = new FrameFilter(screen);
    this.scheduler = new ScanScheduler(
      clock,
      () => this.scanOutput(),
      () => (isPlainOutput() ? PLAIN_OUTPUT_SCAN_INTERVAL_MS : 0),
    );
  }

  get manifest(): Manifest | undefined {
    return this.evaluator.manifest;
  }

  get session(): AgentSession | undefined {
    return this.evaluator.hooks.session;
  }

  get programReport(): ProgramRecord | undefined {
    return this.evaluator.programStatus.current;
  }

  /** The source of the current hook report, if any. */
  get authority(): string | undefined {
    return this.evaluator.hooks.current?.source;
  }

  /**
   * Herdr's flag for an agent whose state comes from hooks. In covey, a dialog on the screen still overrides the hooks.
   */
  get screenSkipped(): boolean {
    const { current, session } = this.evaluator.hooks;
    return !!this.manifest?.hooks_report_state && !!current && !current.stale && current.source === session?.source;
  }

  /** `hasWaitedForTick` is true if the output was already delayed until a tick. */
  recordOutput(inFrame: boolean, hasWaitedForTick = false): void {
    this.evaluator.recordOutput();
    if (!this.disposed) this.scheduler.recordOutput(inFrame, hasWaitedForTick);
  }

  recordInput(data: string): void {
    this.frameFilter.recordInput(this.getNowMs());
    this.evaluator.recordInput(data, this.detectedStatus.state, this.getNowMs());
    if (this.detectedStatus.agent) this.options.onDirty?.();
  }

  recordResize(): void {
    this.frameFilter.recordInput(this.getNowMs());
    this.debouncer.recordResize(this.getNowMs());
    this.evaluator.reader.activity.growth.recordRepaint(this.getNowMs());
    this.recordOutput(false);
  }

  recordReset(): void {
    this.evaluator.programStatus.replaceRecords([]);
    this.recordOutput(false);
  }

  /**
   * Handles the shell prompt mark, OSC 133 A. It is ignored for agents, some of which emit it for their own prompts.
   */
  recordShellPrompt(): void {
    if (this.options.isPaused?.()) return;
    if (this.evaluator.identifier.processAgentId || this.evaluator.createScan().box) return;
    if (this.evaluator.probe.isWatching(this.getNowMs())) return;
    this.evaluator.handleProgramExit();
    this.scan();
  }

  markSeen(): void {
    this.options.onDirty?.();
    this.evaluator.programStatus.markSeen();
    if (this.detectedStatus.finished) this.scan();
  }

  recordProgramStatus(payload: string): void {
    if (!this.evaluator.programStatus.applyReport(payload)) return;
    const nowMs = this.getNowMs();
    if (nowMs - this.reportBurst.sinceMs > BURST_MS) this.reportBurst = { sinceMs: nowMs, count: 0 };
    // Beyond MAX_REPORTS_PER_BURST, reports are sampled by the scheduled scans like any other output.
    if (++this.reportBurst.count <= MAX_REPORTS_PER_BURST) this.scan();
  }

  setProcess(manifest: Manifest | undefined, foreground: Foreground): void {
    this.options.onDirty?.();
    this.evaluator.setProcess(manifest?.id, foreground, this.getNowMs());
    this.scan();
  }

  /** Returns false if the foreground process is a shell or an agent already. */
  assumeGenericAgent(): boolean {
    if (!this.evaluator.identifier.mayBeWrapped || this.manifest) return false;
    this.evaluator.assumeGenericAgent();
    this.options.onDirty?.();
    this.scan();
    return true;
  }

  reportState(params: ParsedParams<'pane.report_agent'>): void {
    this.options.onDirty?.();
    const agent = this.options.getCatalog().find(params.agent);
    if (this.evaluator.identifier.acceptsReport(agent, this.getNowMs()))
      this.evaluator.hooks.reportState(params, agent);
    this.scan();
  }

  reportSession(params: ParsedParams<'pane.report_agent_session'>): void {
    this.options.onDirty?.();
    const agent = this.options.getCatalog().find(params.agent);
    // An agent that starts during a turn is a subprocess that the pane's agent runs as a tool.
    const isNestedAgent =
      params.session_start_source === 'startup' && this.session && this.detectedStatus.state === 'working';
    if (!isNestedAgent && this.evaluator.identifier.acceptsReport(agent, this.getNowMs()))
      this.evaluator.hooks.reportSession(params, agent);
    this.scan();
  }

  releaseAgent(params: ParsedParams<'pane.release_agent'>): void {
    this.options.onDirty?.();
    this.evaluator.hooks.releaseAgent(params, this.options.getCatalog().find(params.agent));
    this.scan();
  }

  clearAuthority(params: ParsedParams<'pane.clear_agent_authority'>): void {
    this.options.onDirty?.();
    this.evaluator.hooks.clear(params);
    this.scan();
  }

  scan(): void {
    if (this.disposed || this.options.isPaused?.()) return;
    const nowMs = this.getNowMs();
    const evaluation = this.evaluateStatus();
    const publishAtMs = this.debouncer.computePublishTimeMs(
      this.detectedStatus,
      evaluation,
      nowMs,
      this.scheduler.lastOutputMs,
    );
    this.scheduler.recordScan(nowMs, Math.min(this.evaluator.dueMs, publishAtMs > nowMs ? publishAtMs : Infinity));
    const isStable = publishAtMs === Infinity && !this.evaluator.reader.isSearchingDialog(nowMs);
    this.frameFilter.recordScan(isStable ? evaluation : undefined, nowMs, this.evaluator.dueMs);
    if (publishAtMs <= nowMs) this.publishStatus(evaluation.nextStatus);
    else if (evaluation.nextStatus.agent !== this.detectedStatus.agent)
      this.publishStatus({ state: 'unknown', agent: evaluation.nextStatus.agent });
  }

  /** Returns the text in the input box, or undefined if no box is found. */
  readDraft(): string | undefined {
    return this.evaluator.createScan().readDraft();
  }

  /**
   * Returns the key names that select choice `index` of the last published dialog, if that dialog is still on the
   * screen.
   */
  getChoiceKeys(index: number): string[] | undefined {
    const { menu, dialog } = this.evaluateStatus().reading;
    return menu && dialog?.id === this.detectedStatus.dialog?.id ? getSelectionKeys(menu, index) : undefined;
  }

  /** Returns the dialog that is on the screen now, which may not have been published yet. */
  inspectDialog(): { scan: ScreenScan; menu?: Menu; dialog?: Dialog } {
    const { scan, reading } = this.evaluateStatus();
    return { scan: reading.shape?.scan ?? scan, menu: reading.menu, dialog: reading.dialog };
  }

  extractTurnText(lines: readonly string[], prompt?: string): string[] {
    const { manifest, box } = this.evaluator.createScan();
    return manifest
      ? extractTurnText(manifest, lines, prompt ?? this.evaluator.lastSubmittedPrompt, box !== undefined)
      : [...lines];
  }

  explain(): Explanation {
    const evaluation = this.evaluateStatus();
    return buildExplanation(this.detectedStatus, evaluation, {
      ruleApplies: (rule) =>
        this.evaluator.reader.ruleApplies(rule, evaluation.scan, this.detectedStatus.state, this.getNowMs()),
      screenSkipped: this.screenSkipped,
      problems: this.options.getCatalog().problems,
    });
  }

  save(): SavedMonitor {
    const { identifier, hooks, programStatus, userMenu } = this.evaluator;
    const { processAgentId, screenAgentId, foreground } = identifier;
    return {
      version: 1,
      detectedStatus: this.detectedStatus,
      identifier: { process: processAgentId, screenAgentId, foreground },
      hooks: hooks.save(),
      records: programStatus.records,
      inMenu: userMenu.isOpen,
    };
  }

  /** Publishes the saved status. The next scan of the restored screen confirms or corrects it. */
  restore(saved: SavedMonitor): void {
    const { identifier } = this.evaluator;
    identifier.processAgentId = saved.identifier.process;
    identifier.screenAgentId = saved.identifier.screenAgentId;
    identifier.foreground = saved.identifier.foreground;
    this.evaluator.hooks.restore(saved.hooks);
    this.evaluator.programStatus.replaceRecords(saved.records);
    this.evaluator.userMenu.isOpen = saved.inMenu;
    // The saved `contradictedSinceMs` values come from another process's monotonic clock.
    for (const report of this.evaluator.reports) report.contradictedSinceMs = undefined;
    this.publishStatus(saved.detectedStatus);
    this.recordResize();
  }

  dispose(): void {
    this.disposed = true;
    this.scheduler.dispose();
  }

  private scanOutput(): void {
    const nowMs = this.getNowMs();
    if (this.frameFilter.canSkipScan(nowMs)) this.scheduler.recordScan(nowMs, this.frameFilter.dueMs);
    else this.scan();
  }

  private getNowMs(): number {
    return this.options.clock.now();
  }

  private evaluateStatus(): Evaluation {
    return this.evaluator.evaluateStatus(this.detectedStatus.state, this.getNowMs());
  }

  private publishStatus(detectedStatus: DetectedStatus): void {
    if (detectedStatus.state === 'working' && this.detectedStatus.state !== 'working')
      this.evaluator.userMenu.recordTurnStart();
    // An agent identified only by its screen may have exited, so another scan is scheduled.
    if (detectedStatus.state === 'unknown' && this.evaluator.identifier.screenAgentId)
      this.recordOutput(this.scheduler.inFrame);
    this.detectedStatus = detectedStatus;
    this.options.onDirty?.();
    this.options.onChange(detectedStatus);
  }
}
