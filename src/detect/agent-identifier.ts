import type { ScreenView } from '../screen/view.ts';
import { GENERIC_AGENT_ID } from './agent-probe.ts';
import type { Catalog, Manifest } from './catalog.ts';
import { Excerpt, matchesGate } from './screen/gates.ts';
import { ScreenScan } from './screen/screen-scan.ts';
import { findDialogShape } from './screen/shapes.ts';

export type Foreground = 'shell' | 'program';

const LATE_REPORT_MS = 1000;
const SHELL_PROMPT_END = /[$#%>❯➜]$/;

/** Identifies the agent in a pane by its process or, behind a wrapper such as ssh, by its reports or its screen. */
export class AgentIdentifier {
  foreground: Foreground = 'shell';
  processAgentId: string | undefined;
  /** The id of an agent recognised only by its screen. */
  screenAgentId: string | undefined;
  /** A previous agent's screen and title may remain, so only the cursor position shows that an input box is active. */
  private hadAgent = false;
  private hadCursorInBox = false;
  private lastExit: { agent: string | undefined; atMs: number } | undefined;

  constructor(private readonly getCatalog: () => Catalog) {}

  /** Whether the foreground program is unrecognised, and so may be an agent behind ssh or in a container. */
  get mayBeWrapped(): boolean {
    return this.foreground === 'program' && this.processAgentId === undefined;
  }

  /** The manifest is looked up on every call, because manifests are reloaded when their files change. */
  findManifest(reportedAgent: string | undefined): Manifest | undefined {
    const catalog = this.getCatalog();
    if (!this.mayBeWrapped) return this.processAgentId === undefined ? undefined : catalog.find(this.processAgentId);
    return catalog.find(reportedAgent ?? '') ?? catalog.find(this.screenAgentId ?? '');
  }

  setProcess(processAgentId: string | undefined, foreground: Foreground, nowMs: number): void {
    if (this.processAgentId !== processAgentId) this.lastExit = { agent: this.processAgentId, atMs: nowMs };
    this.processAgentId = processAgentId;
    this.foreground = foreground;
    this.hadAgent ||= processAgentId !== undefined;
    if (!this.mayBeWrapped) this.clearScreenAgent();
  }

  /**
   * Rejects reports from an agent that the current one runs as a tool, and hook reports that arrive after an agent's
   * exit.
   */
  acceptsReport(agent: Manifest | undefined, nowMs: number): boolean {
    if (!agent) return true;
    if (this.processAgentId) return agent.id === this.processAgentId;
    return (
      this.foreground === 'program' || agent.id !== this.lastExit?.agent || nowMs - this.lastExit.atMs > LATE_REPORT_MS
    );
  }

  identifyByScreen(screen: ScreenView): void {
    const scanWithoutManifest = new ScreenScan(screen, undefined);
    const matchesScreen = (manifest: Manifest): boolean => {
      // Finding the input box is expensive, so the text conditions are tested first.
      const candidateGates = manifest.signature?.filter((gate) =>
        matchesGate({ ...gate, input_box: undefined }, new Excerpt(scanWithoutManifest, gate)),
      );
      if (!candidateGates?.length) return false;
      const scan = new ScreenScan(screen, manifest);
      if (!candidateGates.some((gate) => matchesGate(gate, new Excerpt(scan, gate)))) return false;
      return this.hadAgent ? hasCursorInBox(scan) : scan.box !== undefined || findDialogShape(scan) !== undefined;
    };
    this.screenAgentId = this.getCatalog().manifests.find(matchesScreen)?.id;
    this.hadCursorInBox = false;
  }

  /** Clears `screenAgentId` and returns true if another program, such as a remote shell, has replaced that agent. */
  detectScreenAgentExit(scan: ScreenScan, isUnreadable: boolean): boolean {
    if (this.screenAgentId === undefined) return false;
    this.hadCursorInBox ||= hasCursorInBox(scan);
    const { box, cursor } = scan;
    const isCursorBelowBox = this.hadCursorInBox && box !== undefined && cursor.visible && cursor.y >= box.bottom;
    // Nothing describes the other screens of an agent without a manifest, so only a shell prompt shows its exit.
    const isAtShell = !box && cursor.visible && SHELL_PROMPT_END.test(scan.getLine(cursor.y));
    const hasExited =
      this.screenAgentId === GENERIC_AGENT_ID ? isUnreadable && isAtShell : isCursorBelowBox || isUnreadable;
    if (hasExited) this.clearScreenAgent();
    return this.screenAgentId === undefined;
  }

  clearScreenAgent(): void {
    this.hadAgent ||= this.screenAgentId !== undefined;
    this.screenAgentId = undefined;
  }
}

const hasCursorInBox = ({ box, cursor }: ScreenScan): boolean => !!box && cursor.y >= box.first && cursor.y < box.end;
