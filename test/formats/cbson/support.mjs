import { readdirSync, readFileSync } from 'node:fs';
import { Fixed } from 'cborseek';
import { Binary, Decimal, FieldDictionary, ObjectId } from 'cborseek/cbson';
import { fixture, fromHex } from '../../support/index.mjs';

export const namesFile = fixture('c-bson', 'dictionary.json');
export const names = FieldDictionary.load(namesFile);

export const samples = readdirSync(fixture('c-bson')).flatMap(
  (file) => /^(.+)\.cbson$/.exec(file)?.[1] ?? [],
);
export const bytesOf = (sample) => readFileSync(fixture('c-bson', `${sample}.cbson`));
export const allSamples = Buffer.concat(samples.map(bytesOf));

const safe = (integer) => (Number.isSafeInteger(Number(integer)) ? Number(integer) : integer);

export const PLAIN = {
  $int64: ({ $int64 }) => safe(BigInt($int64)),
  $double: ({ $double }) => Number($double),
  $decimal: ({ $decimal }) => Decimal.parse($decimal),
  $date: ({ $date }) => new Date($date),
  $oid: ({ $oid }) => new ObjectId($oid),
  $binary: ({ $binary, subtype }) =>
    subtype === 0 ? fromHex($binary) : new Binary(fromHex($binary), subtype),
};

export const STORED = {
  ...PLAIN,
  $int64: ({ $int64 }) => BigInt($int64),
  $double: ({ $double }) => new Fixed(Number($double), 'float64'),
};

/** What BLite reads from a sample, with each wrapped type made by `forms`. */
export const expected = (sample, forms = PLAIN) =>
  JSON.parse(readFileSync(fixture('c-bson', `${sample}.json`), 'utf8'), (_, value) => {
    const form = Object.keys(value ?? {}).find((key) => Object.hasOwn(forms, key));
    return form ? forms[form](value) : value;
  });

/** A document of these bytes, with its size and its terminator. */
export function framed(hex) {
  const bytes = Buffer.concat([Buffer.alloc(4), fromHex(hex), Buffer.of(0)]);
  bytes.writeInt32LE(bytes.length);
  return bytes;
}
