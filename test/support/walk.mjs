import { deepStrictEqual, equal } from 'node:assert/strict';
import { decode, Tagged } from 'cborseek';

/** The keys or positions and the children of a decoded value, as a cursor should see them. */
export function childrenOf(value) {
  if (value instanceof Tagged) return value.tag === 27 ? childrenOf(value.value[1]) : undefined;
  if (value instanceof Map || Array.isArray(value)) return [...value.entries()];
  if (ArrayBuffer.isView(value) && !(value instanceof Uint8Array)) {
    return [...value].map((cell, i) => [
      i,
      Number.isSafeInteger(Number(cell)) && typeof cell === 'bigint' ? Number(cell) : cell,
    ]);
  }
  return value?.constructor === Object || Object.hasOwn(value ?? {}, 'constructor')
    ? Object.entries(value)
    : undefined;
}

/** Reaches every part of a value through a cursor in each way, and compares it with `expected`. */
export function checkCursor(cursor, expected) {
  deepStrictEqual(cursor.value(), expected);
  deepStrictEqual(decode(cursor.raw()), expected);
  const children = childrenOf(expected);
  if (!children) return equal(cursor.get(0), undefined);

  equal(cursor.length, children.length);
  const offsets = new Map([...cursor.entries()].map(([key, child]) => [key, child.offset]));
  equal(offsets.size, children.length);
  for (const [key, child] of children) {
    const found = cursor.get(key);
    equal(found.offset, offsets.get(key));
    checkCursor(found, child);
  }
  equal(cursor.get('no such key'), undefined);
  if (cursor.type === 'array') {
    equal(cursor.get(children.length), undefined);
    equal(cursor.get(-1)?.offset, offsets.get(children.length - 1));
  }
}
