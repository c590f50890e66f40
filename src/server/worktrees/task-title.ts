import { toSingleLine } from '../../base/text.ts';
import { isSecret } from '../../core/secrets.ts';

const MAX_TITLE_LENGTH = 72;

/** Returns the first line of `prompt`. It reaches branch names and commit messages, so possible secrets are removed. */
export function buildTaskTitle(prompt: string): string {
  const words = toSingleLine(prompt.trimStart().split(/[\r\n]/, 1)[0] ?? '', 10 * MAX_TITLE_LENGTH).split(' ');
  const isSecretAt = (index: number): boolean =>
    isSecret('', words[index]?.replace(/:$/, '') ?? '') ||
    /(pass(word)?|token|secret|key)[:=]$|^bearer$/i.test(words[index - 1] ?? '');
  return toSingleLine(words.map((word, index) => (isSecretAt(index) ? '…' : word)).join(' '), MAX_TITLE_LENGTH);
}
