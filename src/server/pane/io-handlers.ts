import { runInSlices, runSynchronously } from '../../base/steps.ts';
import type { Result } from '../../protocol/methods.ts';
import { type Context, getSender, type Handlers, OK } from '../rpc/context.ts';
import { bindProgress } from '../rpc/idempotency.ts';
import { canReadPane, findOptionalWorkspace, findPane, requireReadable, runWhilePaneOpen } from '../rpc/targets.ts';
import { describePane, describeRead } from '../session/describe.ts';
import { createWait } from '../session/waiting.ts';
import { RunCheckpointSchema } from './command-marks.ts';
import type { Input, InputSource } from './input.ts';
import type { Pane } from './pane.ts';
import { getMatchSource, type Lines, type ReadRequest, ROWS_PER_STEP, readPane } from './reading.ts';
import { runCommand } from './run-command.ts';
import { createLineMatcher, createLinePredicate, findFirstMatchInSteps, searchPane } from './search.ts';
import { renderScreenAsAnsi, streamPaneOutput } from './tap.ts';
import { sendRequestedInput } from './typing.ts';

const MAX_MATCHED_READ_LINES = 1000;

export function recordRead(context: Context, pane: Pane): void {
  for (const feature of context.session.features) feature.recordRead?.(pane, getSender(context));
}

export function handleRead(
  context: Context,
  pane: Pane,
  request: ReadRequest,
): Result<'pane.read'> | Promise<Result<'pane.read'>> {
  const { session } = context;
  recordRead(context, pane);
  const buildReply = (lines: Lines): Result<'pane.read'> => ({
    type: 'pane_read',
    read: describeRead(session, requireReadable(context, pane), request, lines),
  });
  const transcript = session.features
    .values()
    .map((feature) => feature.readLines?.(pane, request, context.peer.readOnly))
    .find(Boolean);
  if (transcript) return transcript.then(buildReply);
  const steps = readPane(pane, request);
  const isShort = request.source !== 'turn' && (request.lines ?? 0) <= ROWS_PER_STEP;
  return isShort
    ? buildReply(runSynchronously(steps))
    : session.longReads.run(() => runInSlices(steps)).then(buildReply);
}

export async function handleSendInput(context: Context, pane: Pane, input: Input): Promise<typeof OK> {
  await sendRequestedInput(pane, getSender(context), input);
  return OK;
}

export const paneIoHandlers = {
  'pane.read': (params, context) => handleRead(context, findPane(context, params.pane_id), params),
  'pane.search': ({ text, regex, ignore_case, pane_id, workspace_id, limit }, context) => {
    const { session, scope } = context;
    const matchesLine = createLinePredicate({ type: regex ? 'regex' : 'substring', value: text }, ignore_case);
    const panes =
      pane_id === undefined
        ? session.listPanesInOrder(findOptionalWorkspace(context, workspace_id))
        : [findPane(context, pane_id)];
    function* searchPanes(): Generator<void, Result<'pane.search'>, void> {
      let matches: Result<'pane.search'>['matches'] = [];
      const incompletePaneIds: string[] = [];
      for (const pane of panes) {
        if (pane.scope.disposed || scope.disposed || matches.length > limit) continue;
        const { id } = session.getLocation(pane).slot;
        const paneMatches = yield* searchPane(pane, matchesLine, limit + 1 - matches.length);
        let isIncomplete = pane.emulator.hasEvictedLines;
        for (const { searchHiddenLines } of session.features) {
          if (!searchHiddenLines || pane.scope.disposed) continue;
          // A read-only viewer could otherwise find a secret of a transcript one character at a time.
          const hidden = yield* searchHiddenLines(pane, context.peer.readOnly ? () => false : matchesLine, limit + 1);
          isIncomplete ||= hidden !== undefined && (hidden.isIncomplete || context.peer.readOnly);
          for (const match of hidden?.matches ?? []) paneMatches.push({ ...match, line: pane.emulator.screenTop });
        }
        if (!canReadPane(context.peer, pane)) continue;
        if (isIncomplete) incompletePaneIds.push(id);
        matches = matches.concat(paneMatches.map((match) => ({ pane_id: id, ...match })));
      }
      return {
        type: 'pane_search',
        matches: matches.slice(0, limit),
        truncated: matches.length > limit,
        ...(incompletePaneIds.length > 0 && { incomplete_pane_ids: incompletePaneIds }),
      };
    }
    return session.longReads.run(() => runInSlices(searchPanes()));
  },
  'pane.send_text': ({ pane_id, text }, context) => handleSendInput(context, findPane(context, pane_id), { text }),
  'pane.send_keys': ({ pane_id, keys }, context) => handleSendInput(context, findPane(context, pane_id), { keys }),
  'pane.send_input': ({ pane_id, text, keys }, context) =>
    handleSendInput(context, findPane(context, pane_id), { text, asPaste: true, keys }),
  'pane.run': ({ pane_id, command, wait, timeout_ms }, context) => {
    const pane = findPane(context, pane_id);
    if (wait) {
      const progress = bindProgress(context.progress, RunCheckpointSchema);
      const waitOptions = { description: 'the command, which has not been stopped', timeoutMs: timeout_ms };
      return runWhilePaneOpen(context, pane, waitOptions, (scope) => {
        const runWithSource = (source?: InputSource): Promise<Result<'pane.run'>> =>
          runCommand(pane, scope, command, progress, source);
        // A resumed call types nothing.
        if (progress.checkpoint) return runWithSource();
        const sender = { ...getSender(context), scope };
        return (
          pane.input.consultPolicies((policy) =>
            policy.reviewCommand?.(sender, command, () => runWithSource('approved')),
          ) ?? runWithSource()
        );
      });
    }
    return handleSendInput(context, pane, { text: command, asPaste: true, keys: ['enter'], isCommand: true });
  },
  'pane.tap': ({ pane_id }, context) => {
    const pane = findPane(context, pane_id);
    context.peer.isStreaming = true;
    context.runAfterReply(() => streamPaneOutput(pane, context.peer));
    return { type: 'pane_tap', pane: describePane(context.session, pane), screen: renderScreenAsAnsi(pane) };
  },
  'pane.wait_for_output': ({ pane_id, match, source, lines, timeout_ms }, context) => {
    const pane = findPane(context, pane_id);
    const findFirstMatch = createLineMatcher(match);
    const request: ReadRequest = { source: getMatchSource(source), lines };
    const watchOutput = (parentScope: Context['scope']): Promise<Result<'pane.wait_for_output'>> =>
      createWait(parentScope, ({ scope, resolve, reject }) => {
        const resolveIfMatched = (matched_line: string | undefined): void => {
          if (matched_line === undefined || scope.disposed || !canReadPane(context.peer, pane)) return;
          const limitedRequest = { ...request, lines: lines && Math.min(lines, MAX_MATCHED_READ_LINES) };
          const paneRead = describeRead(
            context.session,
            pane,
            limitedRequest,
            runSynchronously(readPane(pane, limitedRequest)),
          );
          resolve({ type: 'output_matched', pane_id: paneRead.pane_id, revision: 0, matched_line, read: paneRead });
        };
        scope.add(pane.lines.on((changedLines) => resolveIfMatched(findFirstMatch(changedLines))));
        runInSlices(readPane(pane, request))
          .then((existingOutput) => runInSlices(findFirstMatchInSteps(existingOutput.lines, findFirstMatch)))
          .then(resolveIfMatched)
          .catch(reject);
      });
    return runWhilePaneOpen(context, pane, { description: 'output to match', timeoutMs: timeout_ms }, watchOutput);
  },
} satisfies Partial<Handlers>;
