import { readFileSync } from 'node:fs';
import { compress } from 'cborseek';
import { event } from '../../bench/events.mjs';
import { range } from '../support/index.mjs';
import { appendTo } from '../support/logs.mjs';

export const events = range(30_000, event);
export const errors = events.filter(({ level }) => level === 'error');

/** The events as a plain file and a compressed one. */
export async function writeEvents(file, options) {
  appendTo(file, events, { summarize: ['ts', 'level', 'trace'], words: ['msg'], ...options });
  const { output } = await compress(file);
  return { plain: readFileSync(file), compressed: readFileSync(output) };
}

export const sourceOf = (bytes) => ({
  size: bytes.length,
  read: async (offset, length) => bytes.subarray(offset, offset + length),
});

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Seeks, and reads every byte. */
export async function expectEvents(log) {
  expect([log.length, await log.at(-1), await log.get(7, 'http.path')]).toEqual([
    events.length,
    events.at(-1),
    events[7].http.path,
  ]);
  expect(await log.query({ where: { level: 'error' } }).toArray()).toEqual(errors);
  log.close();
}
