// The characters that one atom of a pattern matches. V8 is asked, so that classes, properties and case
// folding are exactly JavaScript's.

/** Inclusive and ascending. Without the `u` or `v` flag they are of UTF-16 code units. */
export type Ranges = readonly (readonly [number, number])[];

const MOST_REMEMBERED = 1000;
const known = new Map<string, Ranges>();
const alphabets = new Map<string, string>();

function alphabet(first: number, last: number): string {
  const key = `${first} ${last}`;
  if (!alphabets.has(key)) {
    const units = new Uint16Array(2 * (last - first + 1));
    let size = 0;
    for (let code = first; code <= last; code++) {
      if (code > 0xffff) units[size++] = 0xd7c0 + (code >> 10);
      units[size++] = code > 0xffff ? 0xdc00 + (code & 0x3ff) : code;
    }
    alphabets.set(key, Buffer.from(units.buffer, 0, 2 * size).toString('utf16le'));
  }
  return alphabets.get(key)!;
}

/** `highest` spares the search past a plane, for an atom that cannot match there. */
export function charactersOf(atom: string, flags: string, highest = 0x10ffff): Ranges {
  const key = `${flags}/${atom}`;
  if (known.has(key)) return known.get(key)!;
  // Stored text has no lone surrogates, and V8 would pair those that stand side by side.
  const stretches: Ranges = /[uv]/.test(flags)
    ? [
        [0, 0xd7ff],
        [0xe000, 0xffff],
        [0x10000, 0x10ffff],
      ]
    : [[0, 0xffff]];
  const ranges = stretches
    .filter(([first]) => first <= highest)
    .flatMap(([first, last]) => {
      const width = first > 0xffff ? 2 : 1;
      // Bounded, since V8 keeps a place to go back to for each repetition.
      const runs = alphabet(first, last).matchAll(new RegExp(`(?:${atom}){1,8192}`, `${flags}g`));
      return Array.from(
        runs,
        ({ index, 0: { length } }) =>
          [first + index / width, first + (index + length) / width - 1] as const,
      );
    });
  if (known.size === MOST_REMEMBERED) known.clear();
  known.set(key, ranges);
  return ranges;
}

export function includes(ranges: Ranges, code: number): boolean {
  return ranges.some(([first, last]) => code >= first && code <= last);
}

export function without(ranges: Ranges, code: number): Ranges {
  return ranges
    .flatMap(([first, last]): Ranges => [
      [first, Math.min(last, code - 1)],
      [Math.max(first, code + 1), last],
    ])
    .filter(([first, last]) => first <= last);
}
