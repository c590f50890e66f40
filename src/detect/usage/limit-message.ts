/** Reads what agents and providers say about a usage limit. */
import { UNIT_MS } from '../../base/duration.ts';

const LIMIT_PATTERN = /\b(429|quota|(usage|rate).limit|limit reached|too many requests|hit your [\w ]{0,20}limit)/i;
const DELAY = /\b(?:again|retry|retrying|resets?) (?:in|after) ~?((?:[\d.]+ ?[a-z]+(?:,| and)? ?){1,5})/i;
const DELAY_PART = /([\d.]+) ?(ms|d|h|m|s)[a-z]*/gi;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const CLOCK_TIME = new RegExp(
  String.raw`\b(?:again|resets?)(?: at| on)? (?:(?<month>${MONTHS.join('|')})[a-z]* (?<day>\d\d?)(?:st|nd|rd|th)?,?(?: \d{4},?)?(?: at)? )?` +
    String.raw`(?<hour>\d\d?)(?::(?<minute>\d\d))?\s?(?<half>[ap]m\b)?(?: \((?<zone>[\w/+-]+)\))?`,
  'i',
);
/** A shorter countdown is the agent's own retry interval. */
const MIN_COUNTDOWN_MS = 2 * UNIT_MS.m;

export const isLimitMessage = (message: string): boolean => LIMIT_PATTERN.test(message);

function parseDelayMs(message: string): number | undefined {
  const [phrase = '', delay = ''] = DELAY.exec(message) ?? [];
  const delayMs = [...delay.matchAll(DELAY_PART)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * UNIT_MS[unit.toLowerCase() as keyof typeof UNIT_MS],
    0,
  );
  return delayMs > (/^retrying/i.test(phrase) ? MIN_COUNTDOWN_MS : 0) ? delayMs : undefined;
}

function parseClockTimeMs(message: string, nowMs: number, localZone: string): number | undefined {
  const { month, day, hour, minute, half, zone = localZone } = CLOCK_TIME.exec(message)?.groups ?? {};
  if (!hour || !(minute ?? half)) return undefined;
  const fields = {
    hour: half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour),
    minute: Number(minute ?? 0),
    second: 0,
    millisecond: 0,
    ...(month && { month: MONTHS.indexOf(month.toLowerCase()) + 1, day: Number(day) }),
  };
  try {
    const now = Temporal.Instant.fromEpochMilliseconds(Math.floor(nowMs)).toZonedDateTimeISO(zone);
    // The message omits the seconds, so the reset may be up to a minute later.
    const time = now.with(fields, { overflow: 'reject' }).add({ minutes: 1 });
    return (time.epochMilliseconds > nowMs ? time : time.add(month ? { years: 1 } : { days: 1 })).epochMilliseconds;
  } catch {
    // The date or the time zone does not exist.
    return undefined;
  }
}

/** Returns the reset time that `message`, written at `nowMs`, gives as a delay or as a time of day. */
export function parseResetTimeMs(message: string, nowMs: number, localZone: string): number | undefined {
  const delayMs = parseDelayMs(message);
  return parseClockTimeMs(message, nowMs, localZone) ?? (delayMs && Math.ceil(nowMs + delayMs));
}
