// A time zone's offsets from UTC, and the moments at which they shift.
import { invalidArgument } from '../core/arguments';

const DAY = 86_400;
/** In seconds since 1970: the years 1900 and 2200, and past any date. */
const [FIRST, LAST, EVER] = [-2_208_988_800, 7_258_118_400, 2 ** 45];
/** No offset has lasted less than this, and from the year 2090 on the shifts follow yearly rules. */
const [SHORTEST_OFFSET, YEARLY_FROM] = [6 * DAY, 3_786_912_000];
const OFFSET = /^(?:UTC|GMT|Z)?(?:([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?(?::([0-5]\d))?)?$/i;

/** For each shift of a zone: what its clocks then show, and the new offset. */
const zones = new Map<string, number[]>();

function secondsEast(text: string): number | undefined {
  const [whole, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(text) ?? [];
  if (!whole) return undefined;
  return (
    (sign === '-' ? -1 : 1) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds)) + 0
  );
}

/** `Intl` tells only the offset at one time, so the shifts are found by asking about one time after another. */
function shiftsOf(format: Intl.DateTimeFormat): number[] {
  const offsetAt = (time: number): number =>
    secondsEast(
      format
        .format(time * 1000)
        .split(' ')
        .at(-1)!,
    )!;
  let offset = offsetAt(FIRST);
  const shifts = [FIRST, offset];
  for (let time = FIRST; time < LAST;) {
    let later = time + (time < YEARLY_FROM ? SHORTEST_OFFSET : 30 * DAY);
    if (offsetAt(later) !== offset) {
      while (later - time > 1) {
        const middle = Math.floor((time + later) / 2);
        if (offsetAt(middle) === offset) time = middle;
        else later = middle;
      }
      // A time that the clocks show twice, or skip, has the offset from before the shift.
      const next = offsetAt(later);
      shifts.push(later + Math.max(offset, next), (offset = next));
    }
    time = later;
  }
  return [...shifts, LAST, 0];
}

/** @internal */
export function zoneOf(timeZone: unknown): number[] {
  const refusal = (): Error =>
    invalidArgument(
      'timeZone',
      "an offset such as '+01:00', a name such as 'Europe/Paris', or 'local'",
      timeZone,
    );
  if (typeof timeZone !== 'string') throw refusal();
  const offset = secondsEast(timeZone);
  if (offset !== undefined) return [-EVER, offset, EVER, 0];
  // `Intl` takes IST for India and BST for Bangladesh.
  if (!timeZone.includes('/') && /^[A-Z]{3}$/i.test(timeZone)) throw refusal();
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', {
      timeZone: timeZone === 'local' ? undefined : timeZone,
      timeZoneName: 'longOffset',
      year: 'numeric',
    });
  } catch {
    throw refusal();
  }
  const name = format.resolvedOptions().timeZone;
  if (!zones.has(name)) zones.set(name, shiftsOf(format));
  return zones.get(name)!;
}

/** @internal The day that a zone's clocks show now, as `2024-03-01`, or a day so many after it. */
export function dayInZone(timeZone: string | undefined, daysLater = 0): string {
  const now = Date.now() / 1000;
  const shifts = timeZone === undefined ? [] : zoneOf(timeZone);
  let offset = 0;
  for (
    let at = 0;
    at < shifts.length && shifts[at]! - Math.max(offset, shifts[at + 1]!) <= now;
    at += 2
  )
    offset = shifts[at + 1]!;
  return new Date((now + offset + daysLater * DAY) * 1000).toISOString().slice(0, 10);
}
