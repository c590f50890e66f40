/** Jumps between shell prompts, and reads the output of a command. */
import type { Result } from '../../protocol/methods.ts';
import type { Transcript } from '../../screen/text/transcript.ts';
import type { Scrollback } from './scrollback.ts';

export type Command = Result<'view.commands'>['commands'][number];

export interface PromptHost {
  listCommands(): Promise<Command[]>;
  copy(text: string): void;
  showNotice(text: string): void;
}

const NO_PROMPTS_NOTICE = 'No shell prompt was found in this pane';

/** Moves by `count` prompts, backwards if it is negative, and scrolls that prompt to the top. */
export async function jumpToPrompt(host: PromptHost, view: Scrollback, count: number): Promise<void> {
  const { firstLine, lastLine } = view.transcript;
  const lines = (await host.listCommands())
    .map(({ prompt }) => prompt.line)
    .filter((line) => line >= firstLine && line <= lastLine);
  const candidates =
    count < 0
      ? lines.filter((line) => line < view.point.line).reverse()
      : lines.filter((line) => line > view.point.line);
  const line = candidates.slice(0, Math.abs(count)).at(-1);
  if (line === undefined)
    return host.showNotice(lines.length > 0 ? `No ${count < 0 ? 'earlier' : 'later'} prompt` : NO_PROMPTS_NOTICE);
  await view.scroll(line - view.top);
  await view.moveTo({ line, x: 0 });
}

/** Copies the output of the last command that was entered at or above `line`. Returns whether text was copied. */
export async function copyOutput(host: PromptHost, transcript: Transcript, line: number): Promise<boolean> {
  const command = (await host.listCommands()).findLast(
    ({ prompt, output_start }) => output_start && prompt.line <= line,
  );
  const { output_start: start, output_end: end = { line: transcript.lastLine + 1, column: 0 } } = command ?? {};
  if (!start) {
    host.showNotice(NO_PROMPTS_NOTICE);
    return false;
  }
  const lastCell =
    end.column > 0 ? { line: end.line, x: end.column - 1 } : { line: end.line - 1, x: transcript.cols - 1 };
  const text = (await transcript.readText({ line: start.line, x: start.column }, lastCell)).trimEnd();
  if (text) host.copy(text);
  if (!text) host.showNotice('The command printed nothing');
  else if (start.line < transcript.firstLine)
    host.showNotice('Copied in part: the start of the output has left the history');
  return text !== '';
}
