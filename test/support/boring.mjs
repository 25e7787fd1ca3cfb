// boring's golden files, and the values that they hold as this library reads them.
import { readFileSync } from 'node:fs';
import { Simple, Tagged } from 'cborseek';
import { fixture, fromHex } from './index.mjs';

const readJson = (name) => JSON.parse(readFileSync(fixture('boring', name), 'utf8'));

const TYPED = {
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export const integer = (text) => (Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text));

export function mapOf(entries) {
  return entries.every(([key]) => typeof key === 'string')
    ? Object.fromEntries(entries)
    : new Map(entries);
}

const FORMS = {
  $keyword: (name) => name,
  $symbol: (name) => new Tagged(39, name),
  $bytes: fromHex,
  $bigint: integer,
  $float: Number,
  $undefined: () => undefined,
  $simple: (value) => new Simple(value),
  $map: (entries) => mapOf(revive(entries)),
  $set: (elements) => new Set(revive(elements)),
  $record: (name, { value }) => new Tagged(27, [name, revive(value)]),
  $typed: (type, { values }) => TYPED[type].from(values, type === 'int64' ? BigInt : Number),
  $date: (text) => new Date(text),
  $uuid: (text) => new Tagged(37, fromHex(text.replaceAll('-', ''))),
  $tag: (tag, { value }) => new Tagged(tag, revive(value)),
};

function revive(json) {
  if (Array.isArray(json)) return json.map(revive);
  if (typeof json !== 'object' || json === null) return json;
  const form = Object.keys(json).find((key) => Object.hasOwn(FORMS, key));
  if (form) return FORMS[form](json[form], json);
  return Object.fromEntries(Object.entries(json).map(([key, value]) => [key, revive(value)]));
}

export const goldenFiles = readJson('manifest.json').files.map((entry) => {
  const { profile } = entry.options;
  return {
    ...entry,
    path: fixture('boring', entry.file),
    bytes: readFileSync(fixture('boring', entry.file)),
    value: revive(readJson(entry.value)),
    offset: entry.writer === 'resealed-base' ? entry.rootOffset : 0,
    options: {
      ...entry.options,
      profile: ['clojure', 'interop'].includes(profile) ? 'default' : profile,
    },
  };
});
