import { setFlagsFromString } from 'node:v8';

/**
 * Configures V8 for a long-running process. After any flag change, V8 rejects the code caches of Node and of the build,
 * so modules that load later load more slowly.
 */
export function tuneGarbageCollector(): void {
  // One burst of output would otherwise grow the young generation to 32 MB permanently.
  setFlagsFromString('--semi-space-growth-factor=1');
  // By default the heap may grow to four times the size of live objects, and that memory is rarely released.
  setFlagsFromString('--heap-growing-percent=50');
}

// Without these tunables, glibc retains the memory allocated for each burst of snapshots, in one arena per thread.
const ALLOCATOR_TUNABLES = 'glibc.malloc.mmap_threshold=32768:glibc.malloc.arena_max=1';

/** Returns `env` for a new server process. A GLIBC_TUNABLES value set by the user takes precedence. */
export const withTunedAllocator = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  GLIBC_TUNABLES: ALLOCATOR_TUNABLES,
  ...env,
});

/** glibc has already read GLIBC_TUNABLES at start-up, and panes must not inherit it. */
export function unsetAllocatorTunables(): void {
  if (process.env.GLIBC_TUNABLES === ALLOCATOR_TUNABLES) delete process.env.GLIBC_TUNABLES;
}
