// Makes random patches that apply, and applies them to JavaScript values as it goes.
import fc from 'fast-check';
import { decode, encode, Tagged } from 'cborseek';
import { anyValue } from '../../support/arbitraries.mjs';

const NEW_KEYS = ['id', 'name', 'a/b~', '', '-', '7', 'zz', '__proto__', 'a key that is new here'];

const clone = (value) => decode(encode(value));
const escaped = (key) => String(key).replaceAll('~', '~0').replaceAll('/', '~1');
const isCells = (value) => value instanceof Int16Array;

/** What a path leads into, if anything. */
function containerOf(value) {
  if (value instanceof Tagged) return value.tag === 27 ? value.value[1] : undefined;
  const isObject = Object.prototype.toString.call(value) === '[object Object]';
  const isPlain = isObject && Object.getPrototypeOf(Object.getPrototypeOf(value)) === null;
  return isPlain || Array.isArray(value) || value instanceof Map ? value : undefined;
}

const isList = (container) => Array.isArray(container) || isCells(container);
const keysOf = (container) =>
  isList(container) || container instanceof Map ? [...container.keys()] : Object.keys(container);
const get = (container, key) => (container instanceof Map ? container.get(key) : container[key]);

function set(container, key, value) {
  if (container instanceof Map) container.set(key, value);
  else if (isList(container)) container[key] = value;
  else {
    const open = { enumerable: true, writable: true, configurable: true };
    Object.defineProperty(container, key, { value, ...open });
  }
}

function insert(container, key, value) {
  if (isList(container)) container.splice(key === '-' ? container.length : key, 0, value);
  else set(container, key, value);
}

function drop(container, key) {
  if (isList(container)) container.splice(key, 1);
  else if (container instanceof Map) container.delete(key);
  else delete container[key];
}

/** Goes down a random way from the root, and returns the container where it stops. */
function descend(root, pick, withCells) {
  let [container, path] = [root, ''];
  while (pick(5) !== 0 && !isCells(container)) {
    const inner = keysOf(container)
      .map((key) => [key, get(container, key)])
      .map(([key, value]) => [key, withCells && isCells(value) ? value : containerOf(value)])
      .filter(([, value]) => value);
    if (inner.length === 0) break;
    const [key, value] = inner[pick(inner.length)];
    [container, path] = [value, `${path}/${escaped(key)}`];
  }
  return { container, path };
}

function existingEntry(root, pick, withCells) {
  const { container, path } = descend(root, pick, withCells);
  const keys = keysOf(container);
  if (keys.length === 0) return undefined;
  const key = keys[pick(keys.length)];
  return { container, key, path: `${path}/${escaped(key)}`, value: get(container, key) };
}

/** Puts a value somewhere as `add` does, and returns the path. */
function place(root, pick, value) {
  const { container, path } = descend(root, pick, false);
  let key = NEW_KEYS[pick(NEW_KEYS.length)];
  if (container instanceof Map) key = pick(40) - 20;
  else if (isList(container)) key = pick(4) === 0 ? '-' : pick(container.length + 1);
  insert(container, key, value);
  return `${path}/${escaped(key)}`;
}

function operate(root, { op, value, pick }) {
  if (op === 'add') return [{ op, path: place(root, pick, clone(value)), value }];
  const entry = existingEntry(root, pick, op !== 'remove' && op !== 'move');
  if (!entry) return [];
  const { container, key, path } = entry;
  if (op === 'test') return [{ op, path, value: clone(entry.value) }];
  if (op === 'copy') return [{ op, from: path, path: place(root, pick, clone(entry.value)) }];
  if (op === 'replace') {
    const fitting = isCells(container) ? pick(65_536) - 32_768 : value;
    set(container, key, clone(fitting));
    return [{ op, path, value: fitting }];
  }

  // An empty `Map` would read back as an object.
  if (container instanceof Map && container.size === 1) return [];
  drop(container, key);
  if (op === 'remove') return [{ op, path }];
  const to = place(root, pick, entry.value);
  if (!to.startsWith(`${path}/`) && to !== path) return [{ op, from: path, path: to }];
  // As a move, these paths would name the value itself and not the one that took its place.
  return [
    { op: 'remove', path },
    { op: 'add', path: to, value: clone(entry.value) },
  ];
}

const anyMove = fc.record({
  op: fc.constantFrom('add', 'remove', 'replace', 'move', 'copy', 'test'),
  value: fc.oneof(anyValue, fc.nat(), fc.constantFrom('name', 'level', undefined)),
  choices: fc.noBias(fc.array(fc.nat(), { minLength: 16, maxLength: 16 })),
});

export const anyMoves = fc.array(anyMove, { minLength: 1, maxLength: 12, size: 'max' });

/** Turns moves into a patch for an array or an object, and gives the value that it must lead to. */
export function patchFor(value, moves) {
  const expected = clone(value);
  const patch = moves.flatMap(({ choices, ...move }) => {
    let used = 0;
    return operate(expected, { ...move, pick: (n) => choices[used++ % choices.length] % n });
  });
  return { patch, expected };
}
