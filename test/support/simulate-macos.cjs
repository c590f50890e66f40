// Preloaded into Node so that covey runs its macOS implementation on Linux, without procfs or setsid.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const tty = require('node:tty');

Object.defineProperty(process, 'platform', { value: 'darwin' });

function mapArguments(object, name, map) {
  const original = object[name];
  object[name] = (...args) => original.apply(object, map(...args));
}

for (const name of ['readFileSync', 'readlinkSync', 'readdirSync', 'accessSync', 'existsSync', 'openSync'])
  mapArguments(fs, name, (path, ...rest) => [/^\/proc\b|\/setsid$/.test(path) ? '/nonexistent' : path, ...rest]);

// A read of a PTY returns at most XNU's output queue. The stream and the batched reads share one buffer.
const TERMINAL_QUEUE_BYTES = 1024;
const ptyBuffers = new WeakSet();
tty.ReadStream = new Proxy(tty.ReadStream, {
  construct(ReadStream, [fd, options]) {
    if (!options?.onread) return new ReadStream(fd, options);
    const { buffer, callback } = options.onread;
    ptyBuffers.add(buffer);
    return new ReadStream(fd, { onread: { buffer: buffer.subarray(0, TERMINAL_QUEUE_BYTES), callback } });
  },
});
mapArguments(fs, 'readSync', (fd, buffer, ...rest) =>
  ptyBuffers.has(buffer) ? [fd, buffer, 0, TERMINAL_QUEUE_BYTES, null] : [fd, buffer, ...rest],
);

mapArguments(process, 'dlopen', (module, path, ...rest) => [module, path.replace('/darwin-', '/linux-'), ...rest]);

const PROCPS_OPTIONS = { '-E': 'e', '-ax': 'ax', '-x': 'x' };
for (const name of ['spawn', 'spawnSync'])
  mapArguments(childProcess, name, (command, args, ...rest) => {
    if (!Array.isArray(args)) return [command, args, ...rest];
    const isPs = [command, ...args].includes('/bin/ps');
    const translateArg = (arg) =>
      isPs ? (PROCPS_OPTIONS[arg] ?? arg) : String(arg).replace('getsockopt S, 0, 2', 'getsockopt S, 1, 17');
    return [command, args.map(translateArg), ...rest];
  });

// The percentage of memory that is free.
mapArguments(childProcess, 'execFileSync', (command, args, ...rest) =>
  args?.includes?.('kern.memorystatus_level') ? ['/bin/echo', ['80'], ...rest] : [command, args, ...rest],
);
