// Preloaded into a server. Each connection to ~/timers.sock receives the armed timers as JSON, including unreferenced
// ones.
const { createHook } = require('node:async_hooks');
const { createServer } = require('node:net');

// STATWATCHER is `fs.watchFile`, which polls inside libuv.
const TIMER_TYPES = new Set(['Timeout', 'Immediate', 'STATWATCHER']);

/** The stack that created each armed timer, by async id. */
const armedTimers = new Map();
let createdCount = 0;

createHook({
  init(asyncId, type) {
    if (!TIMER_TYPES.has(type)) return;
    createdCount++;
    armedTimers.set(asyncId, new Error(type).stack);
  },
  destroy: (asyncId) => armedTimers.delete(asyncId),
}).enable();

createServer((socket) => socket.end(JSON.stringify({ armed: [...armedTimers.values()], createdCount })))
  .listen(`${process.env.HOME}/timers.sock`)
  .unref();
