/** The tasks and settings of a task file, with defaults applied. */

export interface Task {
  id: string;
  prompt?: string;
  command?: string;
  /** The line of the item file from which the task was created. */
  item?: string;
  after: string[];
  check?: string;
  /** Agent names, in order of preference. */
  agent: string[];
  /** Reviewer agent names. An empty list disables review. */
  reviewer: string[];
  review?: string;
  review_rounds: number;
  retries: number;
  /** Durations are in milliseconds. */
  timeout?: number;
  stall?: number;
  worktree: boolean;
  approve: boolean;
  confidence?: number;
  cwd: string;
  env: Record<string, string>;
}

export interface Settings {
  workers: number;
  min_confidence: number;
  backoff: number;
  breaker_errors: number;
  breaker_wait: number;
  agents: Record<string, { kind?: string; args?: string[]; command?: string[] }>;
}

/** Returns the ids of a dependency cycle, or undefined if there is none. Every dependency must be in `tasks`. */
export function findCycle(tasks: readonly Task[]): string[] | undefined {
  const dependenciesById = new Map(tasks.map((task) => [task.id, task.after]));
  const acyclicIds = new Set<string>();
  for (const { id: root } of tasks) {
    // The search is iterative, because a dependency chain may include every task and overflow the call stack.
    const path = [{ id: root, dependencyIndex: 0 }];
    const onPath = new Set([root]);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const id = dependenciesById.get(top.id)?.[top.dependencyIndex++];
      if (id === undefined) {
        acyclicIds.add(top.id);
        onPath.delete(top.id);
        path.pop();
      } else if (onPath.has(id)) {
        const ids = path.map((entry) => entry.id);
        return [...ids.slice(ids.indexOf(id)), id];
      } else if (!acyclicIds.has(id)) {
        onPath.add(id);
        path.push({ id, dependencyIndex: 0 });
      }
    }
  }
  return undefined;
}
