import { runInSlices } from '../../base/steps.ts';
import type { Result } from '../../protocol/methods.ts';
import { type Context, type Handlers, OK } from '../rpc/context.ts';
import { findOptionalWorkspace, findPane, findPaneLocation, requireReadable } from '../rpc/targets.ts';
import { describePane, listPanes } from '../session/describe.ts';
import { recordRead } from './io-handlers.ts';
import type { Pane } from './pane.ts';
import { readRows } from './reading.ts';
import { describeTerminal } from './terminal-state.ts';
import { describeScroll } from './viewport.ts';

export const buildPaneReply = ({ session }: Context, pane: Pane): Result<'pane.get'> => ({
  type: 'pane_info',
  pane: { ...describePane(session, pane), scroll: describeScroll(pane) },
});

export const paneHandlers = {
  'pane.capture': async ({ pane_id, from, to, format, trailing_spaces }, context) => {
    const pane = findPane(context, pane_id);
    const { emulator, persisted } = pane;
    const { screen, screenTop, firstLine } = emulator;
    const screenInfo = {
      history_rows: screenTop - firstLine,
      cursor: { x: screen.cursor.x, y: screen.cursor.y },
      alternate_screen: emulator.modes.alternateScreen,
      terminal: describeTerminal(emulator),
      last_output_ms: persisted.lastOutputAt,
    };
    const end = screenTop + Math.min(to ?? screen.rows, screen.rows);
    const rows = await runInSlices(readRows(emulator, screenTop + from, end, format === 'ansi', trailing_spaces));
    requireReadable(context, pane);
    return { type: 'pane_capture', rows, ...screenInfo };
  },
  'pane.clear_history': ({ pane_id }, context) => {
    const pane = findPane(context, pane_id);
    pane.input.checkControl();
    pane.emulator.clearHistory();
    pane.damaged.emit();
    return OK;
  },

  'pane.list': ({ workspace_id }, context) => ({
    type: 'pane_list',
    panes: listPanes(context.session, findOptionalWorkspace(context, workspace_id)),
  }),

  'pane.get': ({ pane_id }, context) => {
    const pane = findPane(context, pane_id);
    recordRead(context, pane);
    return buildPaneReply(context, pane);
  },

  'pane.current': ({ caller_pane_id }, context) => ({
    ...buildPaneReply(context, findPane(context, caller_pane_id)),
    type: 'pane_current',
  }),

  'pane.process_info': async ({ pane_id }, context) => {
    const { slot, terminalId } = findPaneLocation(context, pane_id);
    const { foreground, pty } = context.session.getPane(terminalId);
    await foreground.refresh();
    const processes = (foreground.job?.processes ?? []).map(({ pid, name, argv, cwd }) => ({
      pid,
      name,
      argv,
      argv0: argv[0],
      cmdline: argv.join(' '),
      cwd,
    }));
    return {
      type: 'pane_process_info',
      process_info: {
        pane_id: slot.id,
        shell_pid: pty?.pid,
        tty: pty?.tty,
        foreground_process_group_id: foreground.job?.groupId,
        foreground_processes: processes,
      },
    };
  },

  'pane.rename': ({ pane_id, label }, context) => {
    const pane = findPane(context, pane_id);
    pane.persisted.label = label?.trim() ? label : undefined;
    pane.incrementRevision();
    return buildPaneReply(context, pane);
  },

  'pane.mark_unseen': ({ pane_id }, context) => {
    const pane = findPane(context, pane_id);
    pane.status.markUnseen();
    return buildPaneReply(context, pane);
  },

  'pane.mute': ({ pane_id, muted, unless_blocked = false }, context) => {
    const pane = findPane(context, pane_id);
    pane.persisted.muted = muted && !unless_blocked;
    pane.persisted.mutedUnlessBlocked = muted && unless_blocked;
    pane.changed.emit();
    return buildPaneReply(context, pane);
  },
} satisfies Partial<Handlers>;
