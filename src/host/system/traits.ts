/** The kernel behaviour that differs between Linux and macOS. Queries about processes are in `ProcessReader`. */

interface KernelTraits {
  /** The size of a terminal's output queue, which bounds one read of a PTY. */
  terminalQueueBytes: number;
  /** The error of connecting to a Unix socket whose accept queue is full. */
  fullBacklogCode: 'EAGAIN' | 'ECONNREFUSED';
  /** The sysctl that limits the number of PTYs. */
  ptyLimitSetting: string;
}

export const KERNEL: KernelTraits =
  process.platform === 'linux'
    ? { terminalQueueBytes: 4096, fullBacklogCode: 'EAGAIN', ptyLimitSetting: 'kernel.pty.max' }
    : { terminalQueueBytes: 1024, fullBacklogCode: 'ECONNREFUSED', ptyLimitSetting: 'kern.tty.ptmx_max' };
