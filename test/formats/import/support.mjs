import { convertJson, decodeSequence } from 'cborseek';

/** The records and the counts of a conversion. A string is the text itself. */
export async function convert(input, options) {
  const pieces = convertJson(typeof input === 'string' ? [input] : input, options);
  const taken = [];
  for (let next; ; taken.push(next.value)) {
    if (!(next = await pieces.next()).done) continue;
    const bytes = Buffer.concat(taken);
    return { ...next.value, bytes, values: [...decodeSequence(bytes)] };
  }
}

export const valuesOf = async (input, options) => (await convert(input, options)).values;
