/** The only uses of Node's private `_handle`. */
import type { Server, Socket } from 'node:net';

interface Handle {
  fd: number;
  setBlocking(blocking: boolean): void;
}

/** Returns null after `owner` has closed. */
const getHandle = (owner: Server | Socket): Handle | null => (owner as unknown as { _handle: Handle | null })._handle;

export const getDescriptor = (owner: Server | Socket): number | undefined => getHandle(owner)?.fd;

/**
 * Passing a descriptor to a child clears O_NONBLOCK for the parent too, wherever libuv uses posix_spawn: on macOS, and
 * from libuv 1.53 on Linux. One blocking read or accept would then stop the event loop.
 */
export function setNonBlocking(owner: Server | Socket): void {
  getHandle(owner)?.setBlocking(false);
}
