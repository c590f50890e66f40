/** Collects the reports and screen state of one pane and evaluates its status on demand. Owns no timers. */
import type { State } from '../protocol/status.ts';
import type { ScreenView } from '../screen/view.ts';
import { AgentIdentifier, type Foreground } from './agent-identifier.ts';
import { AgentProbe, GENERIC_AGENT_ID, looksLikeAgent } from './agent-probe.ts';
import { BoxTracker } from './box-tracker.ts';
import type { Catalog, Manifest } from './catalog.ts';
import { buildDetectedStatus, type DetectedStatus } from './detected-status.ts';
import { classifyInput, ENTER, type InputKind, PASTE_DELIMITER } from './keys.ts';
import { findActiveReport, recordReportInput, updateStaleness } from './report-precedence.ts';
import { HookReports, isIntegration } from './reports/hooks.ts';
import { ProgramStatus } from './reports/program-status.ts';
import type { Report } from './reports/report.ts';
import { ScreenReader, type ScreenReading } from './screen/reader.ts';
import { ScreenScan } from './screen/screen-scan.ts';
import { UserMenu } from './user-menu.ts';

export interface Evaluation {
  scan: ScreenScan;
  reading: ScreenReading;
  reports: Report[];
  activeReport: Report | undefined;
  nextStatus: DetectedStatus;
  /** Whether a manifest rule has ever matched this agent's screen, or its input box has been found. */
  hasMatchedRule: boolean;
  isAfterSlashCommand: boolean;
  /** The last time that the transcript grew while nothing else indicated work. */
  lastGrowthMs: number;
  isEndInferred: boolean;
  isTurnDescribed: boolean;
}

const SEARCH_INTERVAL_MS = 500;
const LAZY_STARTUP_TIMEOUT_MS = 15_000;
const MAX_STORED_PROMPT_LENGTH = 4096;

export class StatusEvaluator {
  readonly identifier: AgentIdentifier;
  readonly programStatus = new ProgramStatus();
  readonly hooks = new HookReports();
  readonly userMenu = new UserMenu();
  reader = new ScreenReader();
  boxTracker = new BoxTracker();
  /** The time at which the evaluation may change without new output. */
  dueMs = Number.POSITIVE_INFINITY;
  /** The text in the input box when Enter started the last turn. */
  lastSubmittedPrompt: string | undefined;
  readonly probe = new AgentProbe();
  private navigatedAtMs = Number.NEGATIVE_INFINITY;
  private lazyStartupEndMs = Number.NEGATIVE_INFINITY;
  private hasHadPrompt = false;
  private hasMatchedRule = false;
  private searchedAtMs = Number.NEGATIVE_INFINITY;
  private hasUnsearchedOutput = true;

  constructor(
    private readonly screen: ScreenView,
    private readonly getCatalog: () => Catalog,
  ) {
    this.identifier = new AgentIdentifier(getCatalog);
  }

  get manifest(): Manifest | undefined {
    const app = this.programStatus.current?.orphaned ? undefined : this.programStatus.app;
    return this.identifier.findManifest(app ?? this.hooks.current?.agent ?? this.hooks.session?.agent);
  }

  /** The current reports, highest priority first. The report of an exited program ranks below any hook report. */
  get reports(): Report[] {
    const reports = [this.programStatus.current, this.hooks.current].filter((report) => report !== undefined);
    return this.programStatus.current?.orphaned ? reports.reverse() : reports;
  }

  createScan(): ScreenScan {
    return new ScreenScan(this.screen, this.manifest, this.boxTracker);
  }

  recordOutput(): void {
    this.hasUnsearchedOutput = true;
  }

  recordInput(data: string, state: State, nowMs: number): void {
    const kind = classifyInput(data);
    if (kind === 'report') return;
    if (kind === 'navigation') this.navigatedAtMs = nowMs;
    for (const report of this.reports) recordReportInput(report, kind, data);
    if (!this.manifest) {
      if (this.isProbing) this.recordProbeInput(kind, data, nowMs);
      return;
    }
    if (state !== 'blocked' && kind === 'enter') this.recordSubmit(data, state, nowMs);
    else if (state !== 'blocked') this.userMenu.recordKey(data, state, nowMs);
    this.reader.activity.recordInput(kind, state, nowMs);
    this.boxTracker.recordInput(kind, data, () => this.createScan());
    this.boxTracker.isMenuExpected = this.userMenu.isOpen || this.userMenu.isExpected(nowMs);
  }

  private recordProbeInput(kind: InputKind, data: string, nowMs: number): void {
    if (kind !== 'enter') return;
    const scan = this.createProbeScan();
    const text =
      scan.box && `${scan.readDraft()}${data.replace(PASTE_DELIMITER, '').slice(0, MAX_STORED_PROMPT_LENGTH)}`.trim();
    if (!text) return;
    this.reader.activity.observe(scan, nowMs);
    this.reader.activity.recordSubmit(text, 'idle', nowMs);
    this.probe.recordSubmit(text, nowMs);
    this.lastSubmittedPrompt = text;
  }

  private recordSubmit(data: string, state: State, nowMs: number): void {
    const enterIndex = data.search(ENTER);
    const scan = this.createScan();
    // Some agents draw the slash of a command in place of the prompt glyph.
    const slash = scan.box && /^[\s│┃║]*\/ /.test(scan.getLine(scan.box.first)) ? '/' : '';
    const text =
      slash +
      (scan.readDraft() || this.boxTracker.typedText) +
      data.slice(0, Math.min(enterIndex, MAX_STORED_PROMPT_LENGTH)).replace(PASTE_DELIMITER, '');
    this.userMenu.recordSubmit(text, nowMs);
    if (text.startsWith('/') || this.userMenu.isOpen) return;
    const isFirstPrompt = text !== '' && state === 'idle' && !this.hasHadPrompt;
    this.hasHadPrompt ||= isFirstPrompt;
    if (text && state === 'idle') this.lastSubmittedPrompt = text;
    if (isFirstPrompt && !this.programStatus.current) this.lazyStartupEndMs = nowMs + LAZY_STARTUP_TIMEOUT_MS;
    if (text || !this.boxTracker.hasSeenBox) this.reader.activity.recordSubmit(text, state, nowMs);
  }

  setProcess(agent: string | undefined, foreground: Foreground, nowMs: number): void {
    const { processAgentId, foreground: previousForeground } = this.identifier;
    if (agent === processAgentId && foreground === previousForeground) return;
    if (processAgentId ? agent !== processAgentId : foreground === 'shell') this.handleProgramExit();
    this.identifier.setProcess(agent, foreground, nowMs);
    this.hasUnsearchedOutput = true;
    if (!agent) return;
    this.programStatus.removeOrphans();
    this.hooks.clearExceptAgent(agent);
  }

  /** Clears all reports when an agent exits. A script's report is retained after the command that sent it exits. */
  handleProgramExit(): void {
    const wasAgent = this.identifier.processAgentId !== undefined || this.identifier.screenAgentId !== undefined;
    const source = this.hooks.current?.source ?? this.hooks.session?.source ?? '';
    if (wasAgent || this.getCatalog().find(this.programStatus.app ?? '')) this.programStatus.replaceRecords([]);
    else this.programStatus.handleProgramExit();
    if (wasAgent || isIntegration(source)) this.hooks.clearExceptAgent(undefined);
    this.identifier.clearScreenAgent();
    this.probe.reset();
    this.reader = new ScreenReader();
    this.boxTracker = new BoxTracker();
    this.hasMatchedRule = this.hasHadPrompt = false;
    this.userMenu.recordTurnStart();
  }

  evaluateStatus(previousState: State, nowMs: number): Evaluation {
    this.dueMs = Number.POSITIVE_INFINITY;
    if (this.identifier.mayBeWrapped && !this.manifest) this.searchScreen(nowMs);
    if (
      this.isProbing &&
      this.probe.isWatching(nowMs) &&
      this.probe.isTurnRunning(this.createProbeScan(), this.reader.activity, nowMs)
    )
      this.assumeGenericAgent();
    const { boxTracker, userMenu } = this;
    const isMenuExpected = userMenu.isOpen || userMenu.isExpected(nowMs);
    boxTracker.state = previousState;
    boxTracker.isMenuExpected = isMenuExpected;
    boxTracker.requiresSameBox = this.identifier.screenAgentId !== undefined;
    const scan = this.createScan();
    scan.inMenu = scan.manifest !== undefined && this.userMenu.updateOpenState(scan, nowMs);
    const reading = this.reader.read(scan, {
      previousState,
      nowMs,
      isReportedBlocked: this.reports[0]?.state === 'blocked',
      hasSeenBox: boxTracker.hasSeenBox,
      isMenuExpected,
    });
    userMenu.isOverBox = reading.state === 'keep' && reading.shape !== undefined;
    userMenu.isOpen ||= userMenu.isOverBox;
    const isUnreadable = previousState === 'unknown' && reading.state === 'unknown' && !reading.rule;
    if (this.identifier.detectScreenAgentExit(scan, isUnreadable)) return this.evaluateStatus(previousState, nowMs);
    if (reading.rule || scan.box) this.hasMatchedRule = true;
    const { reports } = this;
    const deadlinesMs = [
      this.reader.expiresMs,
      ...reports.map((report) => updateStaleness(report, reading, nowMs, this.navigatedAtMs)),
    ];
    for (const dueMs of deadlinesMs) this.dueMs = Math.min(this.dueMs, dueMs ?? this.dueMs);
    const activeReport = findActiveReport(reports, reading);
    const nextStatus = buildDetectedStatus(reading, activeReport, previousState);
    if (
      this.isStartingLazily(reading, nowMs) &&
      previousState === 'working' &&
      /^(idle|unknown)$/.test(nextStatus.state)
    ) {
      nextStatus.state = 'working';
      this.dueMs = Math.min(this.dueMs, this.lazyStartupEndMs);
    }
    const label = this.hooks.current?.agent ?? this.programStatus.app;
    nextStatus.agent = scan.manifest?.id ?? (label && (this.getCatalog().find(label)?.id ?? label));
    const isAfterSlashCommand = this.userMenu.isExpected(nowMs);
    return {
      scan,
      reading,
      reports,
      activeReport,
      nextStatus,
      hasMatchedRule: this.hasMatchedRule,
      isAfterSlashCommand,
      isTurnDescribed: this.reader.isTurnDescribed,
      isEndInferred: this.reader.isEndInferred(nowMs),
      lastGrowthMs: this.reader.activity.growth.lastChangeMs,
    };
  }

  /** An agent may start its engine at the first prompt. Its progress display, or a first `idle` report, ends no turn. */
  private isStartingLazily({ rule, state, reason }: ScreenReading, nowMs: number): boolean {
    const report = this.programStatus.current;
    const hasTurnBegun = rule?.state === 'working' || state === 'blocked' || reason !== undefined;
    if (hasTurnBegun || (report && (report.state !== 'idle' || report.finished)))
      this.lazyStartupEndMs = Number.NEGATIVE_INFINITY;
    return nowMs < this.lazyStartupEndMs && (report !== undefined || this.manifest?.starts_lazily === true);
  }

  /** Reads the foreground program as an agent with the generic manifest, until it exits. */
  assumeGenericAgent(): void {
    this.identifier.screenAgentId = GENERIC_AGENT_ID;
    this.probe.reset();
  }

  /** Whether the foreground program is neither a known agent nor one that reports its own name. */
  private get isProbing(): boolean {
    return this.identifier.mayBeWrapped && !this.manifest && !this.programStatus.app && !this.hooks.current?.agent;
  }

  private createProbeScan(): ScreenScan {
    return new ScreenScan(this.screen, this.getCatalog().find(GENERIC_AGENT_ID));
  }

  private searchScreen(nowMs: number): void {
    if (!this.hasUnsearchedOutput) return;
    if (nowMs < this.searchedAtMs + SEARCH_INTERVAL_MS) {
      this.dueMs = this.searchedAtMs + SEARCH_INTERVAL_MS;
      return;
    }
    this.searchedAtMs = nowMs;
    this.hasUnsearchedOutput = false;
    this.identifier.identifyByScreen(this.screen);
    if (this.isProbing && looksLikeAgent(this.createProbeScan())) this.assumeGenericAgent();
  }
}
