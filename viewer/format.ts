// Times, numbers and a log's values as the page shows them.

const MINUTE = 60_000;
// eslint-disable-next-line no-control-regex
const COLOUR_CODE = /\x1b\[[\d;]*m/g;
/** Control characters other than a tab or a line feed, and the marks that reorder text. */
const INVISIBLE = /[^\P{Cc}\t\n]|[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

export const grouped = (count: number): string =>
  count.toLocaleString('en-US', { maximumFractionDigits: 20 });
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${grouped(count)} ${count === 1 ? one : many}`;
export const compact = (value: number): string =>
  value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** `2025-01-01 13:00:00.123`, on the clock of the chosen zone. */
export function clockOf(time: number | string, zone: string): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return String(time);
  const shift = zone === 'utc' ? 0 : date.getTimezoneOffset() * MINUTE;
  return new Date(date.getTime() - shift).toISOString().replace('T', ' ').replace('Z', '');
}

/** The RFC 3339 time for what that clock shows. */
export function timeOf(clock: string, zone: string): string {
  return new Date(zone === 'utc' ? `${clock}Z` : clock).toISOString();
}

export function visible(text: string): string {
  return text
    .replace(COLOUR_CODE, '')
    .replaceAll('\r\n', '\n')
    .replace(INVISIBLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Text loses its quotes, unless it could then pass for another type. */
export function shownValue(json: string): string {
  if (!json.startsWith('"')) return /^\{"\$date":"([^"]*)"\}$/.exec(json)?.[1] ?? json;
  const text = JSON.parse(json) as string;
  return /^(?:-?\d[\d.]*|true|false|null|\s*)$/.test(text) ? json : visible(text);
}

/** Tells apart the logs whose names share a folder. */
export const baseName = (path: string): string =>
  path.replace(/^.*[/\\]/s, '').replace(/\.cbor(?:\.zst)?$/, '');
