import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { findExecutable } from '../../src/host/process/spawn.ts';
import { createScratchDirectory } from './scratch.ts';

export const DESKTOP_PROGRAMS = ['Xvfb', 'dbus-daemon', 'dbus-send', 'dunst', 'dunstctl', 'notify-send'];
export const isDesktopMissing = !DESKTOP_PROGRAMS.every((name) => findExecutable(name, process.env.PATH));

/** Starts a real notification daemon (dunst) on a private X display and D-Bus session. */
export async function startDesktop() {
  const HOME = createScratchDirectory();
  const env = { HOME, PATH: process.env.PATH, DBUS_SESSION_BUS_ADDRESS: `unix:path=${HOME}/bus` };
  const spawnDaemon = (command, ...args) => {
    const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
    onTestFinished(() => void child.kill());
    return child;
  };
  const readFirstLine = async ({ stdout }) => String(await once(stdout, 'data')).trim();
  env.DISPLAY = `:${await readFirstLine(spawnDaemon('Xvfb', '-displayfd', '1', '-nolisten', 'tcp'))}`;
  await readFirstLine(
    spawnDaemon('dbus-daemon', '--session', '--print-address', `--address=${env.DBUS_SESSION_BUS_ADDRESS}`),
  );
  spawnDaemon('dunst');
  const runCommand = (command, ...args) => execFileSync(command, args, { env, encoding: 'utf8', stdio: 'pipe' });
  const listBusNames = () =>
    runCommand(
      'dbus-send',
      '--session',
      '--print-reply',
      '--dest=org.freedesktop.DBus',
      '/',
      'org.freedesktop.DBus.ListNames',
    );
  await expect.poll(listBusNames).toContain('org.freedesktop.Notifications');
  return {
    env: { DBUS_SESSION_BUS_ADDRESS: env.DBUS_SESSION_BUS_ADDRESS },
    /** Replaces the mock notify-send of a scratch home. */
    files: { 'bin/notify-send': `#!/bin/sh\nexec ${findExecutable('notify-send', env.PATH)} "$@"\n` },
    getDisplayedCount: () => Number(runCommand('dunstctl', 'count', 'displayed')),
    clickNotification: () => runCommand('dunstctl', 'action', '0'),
    /** Closes the displayed notifications and returns the whole history, oldest first. */
    drainNotifications() {
      runCommand('dunstctl', 'close-all');
      const [history] = JSON.parse(runCommand('dunstctl', 'history')).data;
      return history.sort((a, b) => a.id.data - b.id.data).map(({ summary, body }) => `${summary.data}: ${body.data}`);
    },
  };
}
