import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { toSingleLine } from '../../base/text.ts';
import { startProcess } from '../process/run.ts';
import { findExecutable } from '../process/spawn.ts';

export interface DesktopNotification {
  title: string;
  body: string;
  /** An urgent notification stays on screen until the user dismisses it or covey closes it. */
  urgent?: boolean;
  sound?: boolean;
  /** Supplies PATH and the desktop's session bus. */
  env: NodeJS.ProcessEnv;
  /** Only Linux desktops report clicks. */
  onClick?: () => void;
}

// notify-send prints nothing until the user acts on the notification, but a failure is reported immediately.
const FAILURE_TIMEOUT_MS = 400;
const CLICK_TIMEOUT_MS = 60 * 60 * 1000;

// notify-send decodes backslash escapes in the body, which is then parsed as markup. The title needs no escaping.
const escapeBody = (body: string): string =>
  body.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

export function selectNotifier({ PATH }: NodeJS.ProcessEnv): 'notify-send' | 'terminal-notifier' | 'osascript' {
  if (process.platform !== 'darwin') return 'notify-send';
  return findExecutable('terminal-notifier', PATH) ? 'terminal-notifier' : 'osascript';
}

function buildNotifierCommand(notification: DesktopNotification, isLegacy: boolean): string[] {
  const title = toSingleLine(notification.title, 120) || 'covey';
  const body = notification.body
    .split('\n', 10)
    .map((line) => toSingleLine(line, 300))
    .join('\n');
  const notifier = selectNotifier(notification.env);
  // terminal-notifier removes one leading backslash. Without it, a value may be parsed as an option or a property list.
  if (notifier === 'terminal-notifier')
    return [
      notifier,
      '-title',
      `\\${title}`,
      '-message',
      `\\${body || title}`,
      ...(notification.sound ? ['-sound', 'default'] : []),
    ];
  if (notifier === 'osascript') {
    const sound = notification.sound ? ' sound name "Glass"' : '';
    const displayScript = `display notification (item 2 of a) with title (item 1 of a)${sound}`;
    return ['osascript', '-e', 'on run a', '-e', displayScript, '-e', 'end run', '--', title, body];
  }
  return [
    'notify-send',
    '--app-name=covey',
    `--urgency=${notification.urgent ? 'critical' : 'normal'}`,
    ...(notification.sound ? ['--hint=string:sound-name:message-new-instant'] : []),
    ...(notification.sound || isLegacy ? [] : ['--hint=boolean:suppress-sound:true']),
    ...(notification.onClick && !isLegacy ? ['--action=default=Open'] : []),
    '--',
    title,
    escapeBody(body),
  ];
}

export function notifyDesktop(notification: DesktopNotification): { shown: Promise<boolean>; close(): void } {
  let child: ChildProcess | undefined;
  const sendNotification = async (isLegacy: boolean): Promise<boolean> => {
    // In the C locale, notify-send rejects non-ASCII text.
    const env = { ...notification.env, LC_ALL: 'C.UTF-8' };
    const notifierProcess = startProcess(buildNotifierCommand(notification, isLegacy), {
      env,
      timeoutMs: CLICK_TIMEOUT_MS,
    });
    child = notifierProcess.child;
    const isDelivered = notifierProcess.result.then(({ exitCode, stdout, stderr }) => {
      if (stdout === 'default\n') notification.onClick?.();
      // --action requires libnotify 0.7.10, and a boolean hint 0.7.11.
      const isUnsupported = /Unknown option|Invalid hint type/.test(stdout + stderr);
      return isUnsupported && !isLegacy ? sendNotification(true) : exitCode === 0;
    });
    const isShown = await Promise.race([isDelivered, sleep(FAILURE_TIMEOUT_MS, true)]);
    // Exit code 0 does not prove that macOS permitted the notification, so delivery is never confirmed there.
    return isShown && process.platform !== 'darwin';
  };
  // On SIGINT a waiting notify-send closes its notification.
  return { shown: sendNotification(false).catch(() => false), close: () => void child?.kill('SIGINT') };
}
