// Puts deep values through each call that recurses on the caller's stack, and prints the outcomes.
import { workerData } from 'node:worker_threads';
import { buildIndex, decode, openDocument, openSequence, Printer, Raw } from 'cborseek';
import * as cbson from 'cborseek/cbson';
import { applyPatch } from 'cborseek/edit';
import { range } from '../support/index.mjs';
import { DEPTH } from './deep-inputs.mjs';

const { recurse, values, indexed, documents } = workerData;
const limits = { maxDepth: 2048 };
const deepPath = '/a'.repeat(DEPTH);
const deepEdit = { op: 'replace', path: deepPath, value: 1 };
const longField = range(64, () => 'a').join('.');
const deepFilter = range(98).reduce((inner) => ({ $nor: [inner, { b: 1 }], c: null }), {
  [longField]: 1,
});
const names = cbson.FieldDictionary.fromJSON({ 101: 'a' });

const calls = {
  path: () => openDocument(values.maps, limits).root.path(deepPath),
  edit: () => applyPatch(values.maps, [deepEdit], limits),
  copy: () => applyPatch(values.maps, [deepEdit, { op: 'copy', from: '/a', path: '/b' }], limits),
  verify: () => openDocument(indexed, { index: 'verify' }),
  filter: () => [...openSequence(values.maps, limits).query({ where: deepFilter })],
  cbson: () => cbson.decode(documents, names, limits),
};
for (const [name, bytes] of Object.entries(values)) {
  const log = openSequence(bytes, limits);
  calls[`decode ${name}`] = () => decode(bytes, limits);
  calls[`raw ${name}`] = () => [log.cursor(0).raw(), new Raw(bytes)];
  calls[`index ${name}`] = () => buildIndex(bytes, { kind: 'document' });
  calls[`query ${name}`] = () => [...log.query({ where: { a: { $ne: { b: 1 } } } })];
  calls[`test ${name}`] = () => {
    try {
      applyPatch(bytes, [{ op: 'test', path: '', value: 1 }], limits);
    } catch (error) {
      if (error.code !== 'ERR_TEST_FAILED') throw error;
    }
  };
  for (const format of ['ndjson', 'diag', 'cbor', 'csv'])
    calls[`${format} ${name}`] = () => [...new Printer({ format }).records(log)];
}

function outcome(call) {
  try {
    call();
    return 'read';
  } catch (error) {
    if (error instanceof RangeError) throw error;
    return error.code ?? error.stack;
  }
}

/** Makes the call as near to the end of the stack as it lets itself be made. */
function deepest(call, level = 0) {
  try {
    return deepest(call, level + 1);
  } catch (error) {
    if (level % 16 !== 0) throw error;
    return outcome(call);
  }
}

const report = recurse ? deepest : outcome;
const outcomes = Object.entries(calls).map(([name, call]) => [name, report(call)]);
console.log(JSON.stringify(Object.fromEntries(outcomes)));
