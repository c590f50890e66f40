/** What an agent asks to do, as its transcript records it. */

export interface Replacement {
  oldText: string;
  newText: string;
  replacesAll: boolean;
}

export interface Question {
  text: string;
  options: { label: string; description: string }[];
}

export type Action =
  /** `details` are the other arguments that affect the command. */
  | { kind: 'command'; command: string; details: string[]; description?: string }
  | { kind: 'write'; path: string; content: string }
  | { kind: 'replace'; path: string; replacements: Replacement[] }
  /** In the format that starts with `*** Begin Patch`. */
  | { kind: 'patch'; patch: string }
  /** The file at `path` is the plan, if it can be read. */
  | { kind: 'plan'; text?: string; path?: string }
  | { kind: 'question'; questions: Question[] }
  | { kind: 'tool'; name: string; input: unknown };

const prefixLines = (prefix: string, text: string): string => text.replace(/\n$/, '').replace(/^/gm, prefix);

/** Formats `action` in full without reading any file, as a past call in a conversation. */
export function formatAction(action: Action): string {
  switch (action.kind) {
    case 'command':
      return `$ ${action.command}`;
    case 'write':
      return `Write ${action.path}\n${prefixLines('+', action.content)}`;
    case 'replace': {
      const changes = action.replacements.flatMap(({ oldText, newText }) => [
        prefixLines('-', oldText),
        prefixLines('+', newText),
      ]);
      return [`Edit ${action.path}`, ...changes].join('\n');
    }
    case 'patch':
      return action.patch;
    case 'plan':
      return `Plan\n${action.text ?? action.path ?? ''}`;
    case 'question':
      return action.questions.map(({ text }) => text).join('\n');
    case 'tool':
      return `${action.name} ${typeof action.input === 'string' ? action.input : JSON.stringify(action.input ?? {}, null, 2)}`;
  }
}
