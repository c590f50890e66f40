import { hostname } from 'node:os';
import { unescape as percentDecode } from 'node:querystring';
import { toSingleLine } from '../base/text.ts';
import type { TerminalColours } from '../protocol/frames.ts';
import { answerColourQuery } from './colours.ts';
import type { CommandLog } from './command-log.ts';
import type { Xterm } from './xterm/adapter.ts';

export type TerminalEvent =
  /** `data` must be written to the program's PTY. */
  | { type: 'reply'; data: string }
  | { type: 'title' }
  /** A synchronized update (mode 2026) timed out. */
  | { type: 'frame-end' }
  | { type: 'cwd'; path: string }
  /** OSC 7501, except its support query. */
  | { type: 'program-status'; payload: string }
  /** OSC 7577. */
  | { type: 'program-resume'; payload: string }
  | { type: 'reset' }
  /** OSC 133. */
  | { type: 'shell-mark'; mark: string }
  /** Bracketed paste was enabled, as at a shell's prompt, while modes that generate input were in force. */
  | { type: 'line-editor-start' }
  /** OSC 7502, which is specific to covey. */
  | { type: 'command-mark'; payload: string }
  | { type: 'bell' }
  /** OSC 9, 99 or 777. */
  | { type: 'notification'; title?: string; body: string }
  | { type: 'clipboard'; text: string };

const PROGRAM_STATUS_REPLY = '7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth';
const MAX_TITLE_LENGTH = 512;
const MAX_TITLE_STACK = 10;
const MAX_LINK_LENGTH = 2083;
const MAX_NOTIFICATION_LENGTH = 1000;
/** Applies to all payloads except clipboard text, titles and notifications, which have separate limits. */
const MAX_PAYLOAD_LENGTH = 16 * 1024;

function splitOnce(text: string): [string, string] {
  const separatorIndex = text.indexOf(';');
  return separatorIndex < 0 ? [text, ''] : [text.slice(0, separatorIndex), text.slice(separatorIndex + 1)];
}

/** Operating system commands (OSC), and the state that they set. */
export class OscHandler {
  title = '';
  progress = '';
  colours: TerminalColours = {};
  private titleStack: string[] = [];
  /** The parts received so far of a chunked OSC 99 notification. */
  private pendingNotification = { id: '', title: '', body: '' };

  constructor(
    private readonly xterm: Xterm,
    private readonly commands: CommandLog,
    private readonly emit: (event: TerminalEvent) => void,
  ) {
    xterm.onCsi({ final: 't' }, ([action, titleTarget]) => {
      if (action === 22 && titleTarget !== 1)
        this.titleStack = [...this.titleStack, this.title].slice(-MAX_TITLE_STACK);
      if (action === 23 && titleTarget !== 1) this.setTitle(this.titleStack.pop() ?? this.title);
      return false;
    });
  }

  reset(): void {
    this.titleStack = [];
    this.progress = '';
    this.setTitle('');
  }

  handleOsc(text: string): void {
    const [code, payload] = splitOnce(text);
    if (code === '0' || code === '2') this.setTitle(payload);
    else if (code === '52') this.copyToClipboard(splitOnce(payload)[1]);
    else if (code === '8') this.setLink(splitOnce(payload)[1]);
    else if (code === '9') this.notifyOrShowProgress(payload);
    else if (code === '99') this.handleNotificationChunk(...splitOnce(payload));
    else if (code === '777' && payload.startsWith('notify;'))
      this.emitNotification(...splitOnce(splitOnce(payload)[1]));
    else if (payload.length <= MAX_PAYLOAD_LENGTH) this.handleShortOsc(code, payload);
  }

  private handleShortOsc(code: string, payload: string): void {
    if (code === '7501' && payload === '?') this.sendReply(PROGRAM_STATUS_REPLY);
    else if (code === '7501') this.emit({ type: 'program-status', payload });
    else if (code === '7577') this.emit({ type: 'program-resume', payload });
    else if (code === '7502') this.emit({ type: 'command-mark', payload });
    else if (code === '133') this.handleShellMark(...splitOnce(payload));
    else if (code === '7') this.reportDirectory(payload);
    else if (['4', '10', '11', '12'].includes(code)) {
      for (const response of answerColourQuery(Number(code), payload, this.colours)) this.sendReply(response);
    }
  }

  private handleShellMark(mark: string, options: string): void {
    this.commands.recordShellMark(mark, options);
    this.emit({ type: 'shell-mark', mark });
  }

  private sendReply(response: string): void {
    this.emit({ type: 'reply', data: `\x1b]${response}\x1b\\` });
  }

  private setTitle(text: string): void {
    const title = toSingleLine(text, MAX_TITLE_LENGTH);
    if (title === this.title) return;
    this.title = title;
    this.emit({ type: 'title' });
  }

  private setLink(target: string): void {
    const isSafe = target.length <= MAX_LINK_LENGTH && /^\P{Cc}+$/u.test(target);
    this.xterm.setLink(isSafe ? target : undefined);
  }

  /** A clipboard read request (`?`) is not valid base64, so it is ignored. */
  private copyToClipboard(base64: string): void {
    if (/^[\w+/=]+$/.test(base64)) this.emit({ type: 'clipboard', text: Buffer.from(base64, 'base64').toString() });
  }

  /** Ignores a `url` with another host name, because a remote shell's directory does not exist locally. */
  private reportDirectory(url: string): void {
    const [, scheme, host, path] = /^(file|kitty-shell-cwd):\/\/([^/]*)(\/.*)$/.exec(url) ?? [];
    const getShortHostname = (name = ''): string => name.toLowerCase().replace(/\..*/, '');
    if (!path || !['', 'localhost', getShortHostname(hostname())].includes(getShortHostname(host))) return;
    const decoded = scheme === 'file' ? percentDecode(path) : path;
    if (!/\p{Cc}/u.test(decoded)) this.emit({ type: 'cwd', path: decoded });
  }

  /** A payload that starts with a number from 0 to 12 is a ConEmu command, such as progress, not a notification. */
  private notifyOrShowProgress(payload: string): void {
    this.progress = toSingleLine(payload, MAX_TITLE_LENGTH);
    if (!/^(\d|1[0-2])(;|$)/.test(payload)) this.emitNotification('', payload);
  }

  /** https://sw.kovidgoyal.net/kitty/desktop-notifications/ */
  private handleNotificationChunk(metadata: string, payload: string): void {
    const {
      i: id = '',
      p: part = 'title',
      d: done,
      e: encoded,
    } = Object.fromEntries(metadata.split(':', 32).map((pair) => pair.split('=')));
    if (id !== this.pendingNotification.id) this.pendingNotification = { id, title: '', body: '' };
    if (part === 'title' || part === 'body') {
      const text = encoded === '1' ? Buffer.from(payload, 'base64').toString() : payload;
      const key: 'title' | 'body' = part;
      this.pendingNotification[key] = (this.pendingNotification[key] + text).slice(0, MAX_PAYLOAD_LENGTH);
    }
    if (done === '0') return;
    this.emitNotification(this.pendingNotification.title, this.pendingNotification.body);
    this.pendingNotification = { id: '', title: '', body: '' };
  }

  private emitNotification(rawTitle: string, rawBody: string): void {
    const title = toSingleLine(rawTitle, MAX_TITLE_LENGTH);
    const body = toSingleLine(rawBody, MAX_NOTIFICATION_LENGTH);
    if (title && body) this.emit({ type: 'notification', title, body });
    else if (title || body) this.emit({ type: 'notification', body: title || body });
  }
}
