import { Emitter } from '../../base/emitter.ts';
import { compareUrgency, isInInbox } from '../../protocol/attention.ts';
import { joinLabelParts } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { ViewState } from '../../protocol/view.ts';
import { ScreenMirror } from '../../screen/frames.ts';
import { showError } from './dom.ts';
import { buildPaneHash } from './pane-hash.ts';
import { ServerConnection } from './server-connection.ts';

const MAX_PREVIEWS = 16;
const ACTIVITY_INTERVAL_MS = 5000;

/** The page's copy of the session state, and its view subscriptions. */
export class Model {
  readonly connection = new ServerConnection();
  readonly changed = new Emitter();
  readonly framesApplied = new Emitter();
  readonly screens = new Map<string, ScreenMirror>();
  state: ViewState | undefined;
  readOnly = true;
  private previewsKey = '';
  private lastActivityMs = 0;

  constructor() {
    const { connection } = this;
    connection.on('link.up', ({ read_only }) => {
      this.readOnly = read_only;
      this.attachView();
    });
    connection.on('view.state', (state) => this.applyState(state));
    connection.on('view.frames', ({ frames, ack }) => {
      for (const [id, frame] of Object.entries(frames)) {
        if (frame.size) this.screens.set(id, new ScreenMirror());
        this.screens.get(id)?.apply(frame);
      }
      this.framesApplied.emit();
      // A hidden page gets no animation frames, so it sends no ack and receives no further pane frames.
      if (ack) requestAnimationFrame(() => connection.send('view.ack', {}));
    });
    connection.on('view.closed', ({ reason }) => this.openPaneId && this.leavePane(reason));
    connection.changed.on(() => this.changed.emit());
    addEventListener('hashchange', () => {
      this.attachView();
      this.changed.emit();
    });
    addEventListener('visibilitychange', () => connection.send('view.update', { focused: !document.hidden }));
    addEventListener('pointerdown', () => this.recordActivity());
  }

  get openPaneId(): string | undefined {
    return new URLSearchParams(location.hash.slice(1)).get('pane') || undefined;
  }

  get panes(): PaneInfo[] {
    return this.state?.panes ?? [];
  }

  /** Sorted by urgency. */
  get panesNeedingAttention(): PaneInfo[] {
    return this.panes.filter(isInInbox).sort(compareUrgency);
  }

  formatLocation({ workspace_id, branch }: PaneInfo): string {
    const label = this.state?.workspaces.find((workspace) => workspace.workspace_id === workspace_id)?.label;
    return joinLabelParts(label, branch !== label && branch);
  }

  private applyState(state: ViewState): void {
    this.state = state;
    const ids = new Set(state.panes.map(({ pane_id }) => pane_id));
    for (const id of this.screens.keys()) if (!ids.has(id)) this.screens.delete(id);
    this.requestPreviews();
    this.changed.emit();
  }

  private requestPreviews(): void {
    const previews = this.panesNeedingAttention.slice(0, MAX_PREVIEWS).map(({ pane_id }) => pane_id);
    if (previews.join() !== this.previewsKey) this.connection.send('view.update', { previews });
    this.previewsKey = previews.join();
  }

  private attachView(): void {
    const { connection, openPaneId: pane_id } = this;
    if (connection.status !== 'live') return;
    connection.call('view.attach', { pane_id, resumed: document.hidden }).catch((error) => {
      if (pane_id && pane_id === this.openPaneId && connection.status === 'live') this.leavePane(error);
    });
    this.previewsKey = '';
    this.requestPreviews();
  }

  private leavePane(reason: unknown): void {
    showError(reason);
    location.replace(buildPaneHash());
  }

  private recordActivity(): void {
    if (Date.now() - this.lastActivityMs < ACTIVITY_INTERVAL_MS) return;
    this.lastActivityMs = Date.now();
    this.connection.send('view.update', { active: true });
  }
}
