import { constants, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReconnectingSession } from '../../support/recovery.ts';
import { createScratchDirectory } from '../../support/scratch.ts';

// libuv 1.53 clears O_NONBLOCK on every descriptor that it passes to a child. Any libuv does so for standard input.
const PRELOAD = `
const { ChildProcess, spawnSync } = require('node:child_process');
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  for (const fd of [options.stdio].flat().filter(Number.isInteger)) spawnSync('true', { stdio: [fd] });
  return spawn.call(this, options);
};`;

/** Returns whether O_NONBLOCK is set, for each PTY and for the listening socket. */
function getNonBlockingFlags(holderPid) {
  // The holder has only those descriptors above 2, and shares their flags with the server.
  const fds = readdirSync(`/proc/${holderPid}/fd`).filter((fd) => Number(fd) > 2);
  const flags = { ptys: [], sockets: [] };
  for (const fd of fds) {
    const target = readlinkSync(`/proc/${holderPid}/fd/${fd}`);
    const [, octal] = /flags:\s+(\d+)/.exec(readFileSync(`/proc/${holderPid}/fdinfo/${fd}`, 'utf8'));
    const isNonBlocking = (Number.parseInt(octal, 8) & constants.O_NONBLOCK) !== 0;
    if (target.endsWith('ptmx')) flags.ptys.push(isNonBlocking);
    if (target.startsWith('socket:')) flags.sockets.push(isNonBlocking);
  }
  return flags;
}

test.runIf(process.platform === 'linux')(
  'PTYs and the listening socket stay non-blocking when a spawn clears O_NONBLOCK',
  async () => {
    const preloadPath = join(createScratchDirectory(), 'preload.cjs');
    writeFileSync(preloadPath, PRELOAD);
    const session = await startReconnectingSession({ env: { NODE_OPTIONS: `--require ${preloadPath}` } });
    const expectNonBlocking = () =>
      expect.poll(() => getNonBlockingFlags(session.getHolderPid())).toEqual({ ptys: [true, true], sockets: [true] });
    const paneId = await session.createPane({ command: ['sh', '-c', 'stty raw -echo; echo ready; exec sleep 1000'] });
    await session.waitForText(paneId, 'ready');
    await session.createPane();
    await expectNonBlocking();

    const previousHolderPid = session.getHolderPid();
    await session.crashServer();
    await expect.poll(session.getHolderPid).not.toBe(previousHolderPid);
    await expectNonBlocking();

    // The program reads nothing, so a blocking write of this much would never return.
    await session.call('pane.send_text', { pane_id: paneId, text: 'x'.repeat(500_000) });
    expect((await session.call('ping')).type).toBe('pong');
  },
);
