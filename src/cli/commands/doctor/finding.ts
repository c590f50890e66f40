export interface Finding {
  /** A `note` is informational; a `problem` can cause data loss or prevent covey from running. */
  level: 'ok' | 'note' | 'problem';
  message: string;
  remedy?: string;
}

export const createOk = (message: string): Finding => ({ level: 'ok', message });
export const createNote = (message: string, remedy?: string): Finding => ({ level: 'note', message, remedy });
export const createProblem = (message: string, remedy?: string): Finding => ({ level: 'problem', message, remedy });
