/** The dialog that starts a task: a prompt, its agents, and the repository, branch and base to work on. */
import { resolve } from 'node:path';
import { clamp } from '../../base/numbers.ts';
import { getErrorMessage } from '../../base/text.ts';
import { isApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { getPaneDirectory, joinLabelParts } from '../../protocol/naming.ts';
import type { PaneInfo, Rect } from '../../protocol/records.ts';
import type { Key } from '../../screen/input/key.ts';
import type { App } from '../app.ts';
import type { ServerConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createMutedSpan, createSpan, type Hint, measureSpans, type Span, wrapText } from '../draw/spans.ts';
import { abbreviatePath } from '../labels.ts';
import { drawDialog, drawDivider, getDialogBounds, isCancelKey, type Overlay } from '../overlays/overlay.ts';
import { NEW_LINE_HINT, TextEditor } from '../overlays/text-editor.ts';
import { TextField } from '../overlays/text-field.ts';
import { AgentSelector } from './agent-selector.ts';

const FIELDS = ['Prompt', 'Agent', 'Repository', 'Branch', 'Base'] as const;
type FieldName = (typeof FIELDS)[number];

const WIDTH = 84;
const LABEL_WIDTH = 12;
const PROMPT_ROWS = [4, 12] as const;
const MAX_MESSAGE_ROWS = 4;

/** A closed dialog keeps its prompt, and a submitted one its agents, for the next time. */
const lastDialogs = new WeakMap<ServerConnection, NewTaskDialog>();

class NewTaskDialog implements Overlay {
  private prompt: TextEditor;
  private readonly agents: AgentSelector;
  private readonly fields: Record<'Repository' | 'Branch' | 'Base', TextField>;
  private focusedField: FieldName = 'Prompt';
  /** The default branch of the repository in `directory`. */
  private suggestion = { directory: '', base: '' };
  private error = '';
  private isStarting = false;

  constructor(
    private readonly app: App,
    private readonly connection: ServerConnection,
    private readonly workspaceId: string,
    private readonly directory: string,
    kinds: Result<'agent.kinds'>['kinds'],
  ) {
    const previous = lastDialogs.get(connection);
    this.prompt = previous && !previous.isStarting ? previous.prompt : new TextEditor();
    this.agents = new AgentSelector(
      kinds.flatMap(({ kind, installed }) => (installed ? [kind] : [])),
      previous?.agents.selectedKinds,
    );
    this.fields = {
      Repository: new TextField(abbreviatePath(connection, directory)),
      Branch: new TextField(),
      Base: new TextField(),
    };
    lastDialogs.set(connection, this);
  }

  /** The task inherits the workspace's variables and profile. Another repository takes those of its own workspace. */
  private get source(): { workspace_id: string; cwd: string } {
    const { connection, directory } = this;
    const cwd = resolve(
      directory,
      this.fields.Repository.value.trim().replace(/^~(?=\/|$)/, () => connection.home),
    );
    const otherWorkspace =
      cwd === directory ? undefined : connection.state.workspaces.find((workspace) => workspace.cwd === cwd);
    return { workspace_id: otherWorkspace?.workspace_id ?? this.workspaceId, cwd };
  }

  /** Shows the default branch of the repository that has been typed, unless the user has chosen another base. */
  async suggestBase(): Promise<void> {
    const { source, fields } = this;
    if (source.cwd === this.suggestion.directory) return;
    const hasOwnBase = fields.Base.value !== this.suggestion.base;
    const { base = '' } = await this.connection.call('worktree.suggest_base', source).catch((error) => {
      this.error = getErrorMessage(error);
      return { base: undefined };
    });
    this.suggestion = { directory: base && source.cwd, base };
    if (!hasOwnBase) fields.Base = new TextField(base);
  }

  draw(canvas: Canvas): void {
    const bounds = getDialogBounds(canvas);
    const textWidth = Math.min(WIDTH, bounds.width) - 4;
    const message = this.isStarting ? 'Creating and setting up the worktree…' : this.error;
    const messageLines = wrapText(message, textWidth, MAX_MESSAGE_ROWS);
    const otherRows = FIELDS.length + messageLines.length;
    const hostName = this.app.hosts.getName(this.connection);
    const profile = this.connection.workspacesById.get(this.source.workspace_id)?.profile;
    const area = drawDialog(canvas, {
      title: joinLabelParts('New task', hostName, profile && `profile ${profile}`),
      width: WIDTH,
      height: clamp(this.prompt.countRows(textWidth), ...PROMPT_ROWS) + otherRows + 2,
      hints: this.listHints(),
    });
    const promptRows = Math.max(1, area.height - otherRows);
    const drawField = (name: FieldName, rect: Rect, drawContent: (label: Span[]) => void): void => {
      const { caret } = canvas;
      const isFocused = name === this.focusedField;
      drawContent([createSpan(name.padEnd(LABEL_WIDTH), isFocused ? 'accent' : 'muted', { bold: isFocused })]);
      if (!isFocused || this.isStarting) canvas.caret = caret;
      canvas.addTarget({ rect, onClick: () => this.focusField(name) });
    };
    const promptArea = { ...area, height: promptRows };
    drawField('Prompt', promptArea, () => this.prompt.drawRows(canvas, promptArea, 'What should the agent do?'));
    drawDivider(canvas, area, promptRows);
    const placeholders = { Repository: 'A directory', Branch: 'Named after the prompt', Base: this.suggestion.base };
    for (const [index, name] of (FIELDS.slice(1) as Exclude<FieldName, 'Prompt'>[]).entries()) {
      const row = promptRows + 1 + index;
      drawField(name, { ...area, y: area.y + row, height: 1 }, (label) => {
        if (name !== 'Agent') return this.fields[name].draw(canvas, area, row, label, placeholders[name]);
        const spans = this.agents.buildSpans(area.width - measureSpans(label), name === this.focusedField);
        return canvas.drawLine(area, row, [...label, ...spans]);
      });
    }
    for (const [index, line] of messageLines.entries())
      canvas.drawLine(area, promptRows + FIELDS.length + index, [
        this.isStarting ? createMutedSpan(line) : createSpan(line, 'blocked'),
      ]);
  }

  handleKey(chord: string, key: Key): unknown {
    const { focusedField } = this;
    if (isCancelKey(chord)) return this.app.setOverlay(undefined);
    if (this.isStarting) return undefined;
    if (chord === 'enter') return this.submit();
    const arrowStep = focusedField === 'Prompt' ? undefined : { up: -1, down: 1 }[chord];
    const step = { tab: 1, 'shift+tab': -1 }[chord] ?? arrowStep;
    if (step) return this.focusField(FIELDS.at((FIELDS.indexOf(focusedField) + step) % FIELDS.length) as FieldName);
    if (focusedField === 'Agent') return this.agents.handleKey(chord, key);
    return (focusedField === 'Prompt' ? this.prompt : this.fields[focusedField]).handleKey(key);
  }

  paste(text: string): void {
    const { focusedField } = this;
    if (this.isStarting || focusedField === 'Agent') return;
    (focusedField === 'Prompt' ? this.prompt : this.fields[focusedField]).insert(text);
  }

  private listHints(): Hint[] {
    if (this.isStarting) return [['esc', 'hide']];
    const agentHints: Hint[] = [
      ['space', 'several'],
      ['←→', 'choose'],
    ];
    const fieldHints = { Prompt: [NEW_LINE_HINT], Agent: agentHints }[this.focusedField as string] ?? [];
    return [['enter', 'start'], ['tab', 'next'], ...fieldHints, ['esc', 'close']];
  }

  private focusField(name: FieldName): Promise<void> | undefined {
    const previousField = this.focusedField;
    this.focusedField = name;
    if (previousField !== 'Repository') return undefined;
    this.error = '';
    return this.suggestBase();
  }

  private async submit(): Promise<void> {
    this.error = '';
    await this.suggestBase();
    if (this.error) this.focusedField = 'Repository';
    else if (this.agents.selectedKinds.length === 0) this.error = 'No supported agent was found on PATH.';
    else if (this.prompt.value.trim()) void this.startTask();
    else Object.assign(this, { focusedField: 'Prompt', error: 'The prompt is empty.' });
  }

  /** Runs in the background, because a set-up may take minutes. The focus moves only if the dialog is still open. */
  private async startTask(): Promise<void> {
    const { app, connection, fields } = this;
    this.isStarting = true;
    try {
      const { attempts } = await connection.call('task.start', {
        ...this.source,
        prompt: this.prompt.value,
        agents: this.agents.selectedKinds,
        branch: fields.Branch.value.trim() || undefined,
        base: fields.Base.value.trim() || undefined,
      });
      if (app.overlay === this) {
        await connection.showPane(attempts[0]?.agent.pane_id);
        app.setOverlay(undefined);
      }
      const compareKey = app.settings.formatActionKey('compare_attempts');
      app.toasts.showNotice(
        attempts.length > 1
          ? `Started ${attempts.length} attempts: ${compareKey} compares`
          : `Started ${attempts[0]?.branch}`,
      );
    } catch (error) {
      Object.assign(this, { isStarting: false, error: getErrorMessage(error) });
      if (isApiError(error, 'branch_exists')) this.focusedField = 'Branch';
      if (app.overlay === this) app.display.redraw();
      else app.toasts.showError(error);
    }
  }
}

export async function openNewTaskDialog(app: App, pane: PaneInfo): Promise<void> {
  const { connection } = app;
  const { workspace_id } = pane;
  const paneDirectory = getPaneDirectory(pane) ?? '';
  const [{ kinds }, listing] = await Promise.all([
    connection.call('agent.kinds', {}),
    connection.call('worktree.list', { workspace_id, cwd: paneDirectory }).catch(() => undefined),
  ]);
  const dialog = new NewTaskDialog(app, connection, workspace_id, listing?.source.repo_root ?? paneDirectory, kinds);
  if (listing) await dialog.suggestBase();
  app.setOverlay(dialog);
}
