import { writeFileSync } from 'node:fs';
import { encode, openDocument, openSequence, verify } from 'cborseek';
import { toHex } from '../../support/index.mjs';

export const DOCUMENT = { kind: 'document' };
export const SEQUENCE = { kind: 'sequence' };

export const add = (path, value) => ({ op: 'add', path, value });
export const replace = (path, value) => ({ op: 'replace', path, value });
export const remove = (path) => ({ op: 'remove', path });
export const move = (from, path) => ({ op: 'move', from, path });
export const copy = (from, path) => ({ op: 'copy', from, path });
export const check = (path, value) => ({ op: 'test', path, value });

/** Equal for equal values in any order of keys. Unlike `toEqual`, it sees keys that are undefined. */
export const exactly = (value) => toHex(encode(value, { profile: 'archival' }));

export function saved(file, bytes) {
  writeFileSync(file, bytes);
  return file;
}

export async function expectSound(file, options) {
  expect(await verify(file, options)).toMatchObject({ ok: true, problems: [] });
}

function read(resource, valueOf) {
  try {
    const info = resource.info();
    expect(info.refusal ?? info.damage).toBeUndefined();
    return { ...info, value: valueOf(resource) };
  } finally {
    resource.close();
  }
}

/** The value and `info()` of a document, whose index must agree with its data. */
export const readDocument = (source, options) =>
  read(openDocument(source, { index: 'verify', ...options }), ({ root }) => root.value());

/** The same for a log, whose value is the array of its records. */
export const readSequence = (source, options) =>
  read(openSequence(source, { index: 'verify', ...options }), (log) => [...log]);
