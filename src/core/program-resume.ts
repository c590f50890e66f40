/** OSC 7577, Program Resume: a program reports the command that restarts it. */
import { hash } from 'node:crypto';

export interface ResumeReport {
  pid: number;
  /** Seconds since the epoch. */
  time: number;
  /** Empty if the program has withdrawn its command. */
  argv: string[];
  cwd?: string;
}

const MAX_PAYLOAD_LENGTH = 4096;
const MAX_ARGUMENT_COUNT = 64;
const MAX_ARGV_BYTES = 8192;
const MAX_CLOCK_SKEW_SECONDS = 60;
const KNOWN_KEYS = ['pid', 'time', 'argv', 'cwd', 'clear'];
/** An absolute path, or a name that no shell takes for an option or an assignment. */
const PROGRAM_PATTERN = /^(\/.+|[^-/=][^/=]*)$/;

/** Returns undefined unless `base64` encodes UTF-8 text without control characters. */
function decodeText(base64: string): string | undefined {
  const text = Buffer.from(base64, 'base64').toString();
  const isCanonical = Buffer.from(text).toBase64({ omitPadding: true }) === base64.replace(/={1,2}$/, '');
  return isCanonical && !/\p{Cc}/u.test(text) ? text : undefined;
}

/** Returns undefined unless `payload` is well formed, recent and signed with `token`. */
export function parseResumeReport(payload: string, token: string, nowMs: number): ResumeReport | undefined {
  if (payload.length > MAX_PAYLOAD_LENGTH) return undefined;
  const [, body, mac] = /^(.*):mac=([\da-f]{64})$/.exec(payload) ?? [];
  if (!body || mac !== hash('sha256', `${body}:${token}`)) return undefined;
  const fields = new Map(Array.from(body.matchAll(/(?:^|:)(\w+)=([^:]*)/g), ([, key, value = '']) => [key, value]));
  const [pid, time] = [Number(fields.get('pid')), Number(fields.get('time'))];
  const isRecent = Math.abs(nowMs / 1000 - time) <= MAX_CLOCK_SKEW_SECONDS;
  const hasUnknownRequirement = fields
    .get('need')
    ?.split(',')
    .some((key) => !KNOWN_KEYS.includes(key));
  if (!Number.isSafeInteger(pid) || pid <= 0 || !isRecent || hasUnknownRequirement) return undefined;
  if (fields.get('clear') === '1') return { pid, time, argv: [] };
  const argv = (fields.get('argv') ?? '').split(',').map(decodeText);
  if (argv.length > MAX_ARGUMENT_COUNT || !argv.every((arg) => arg !== undefined)) return undefined;
  const cwd = decodeText(fields.get('cwd') ?? '');
  if (!PROGRAM_PATTERN.test(argv[0] ?? '') || (fields.has('cwd') && !cwd?.startsWith('/'))) return undefined;
  return { pid, time, argv, cwd: cwd || undefined };
}

/** Whether `argv` is valid as the `resume_argv` of a hook's report. */
export const isValidResumeArgv = (argv: string[]): boolean =>
  PROGRAM_PATTERN.test(argv[0] ?? '') &&
  argv.length <= MAX_ARGUMENT_COUNT &&
  Buffer.byteLength(argv.join('')) <= MAX_ARGV_BYTES &&
  !/\p{Cc}/u.test(argv.join(''));
