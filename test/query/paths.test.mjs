import { openSequence, Printer } from 'cborseek';
import { unsealed } from '../support/logs.mjs';

const record = {
  tags: ['a', 'b'],
  h: { s: 1, 'x.y': 2, x: { y: 3, z: 4 } },
  numbered: new Map([[7, 'seven']]),
  set: new Set([5]),
  cells: Int16Array.of(8, 9),
};

test.each([
  ['tags.0', 'a'],
  ['tags.-1', 'b'],
  ['/h/s', 1],
  ['h.x.y', 2],
  ['/h/x/y', 3],
  ['h.x.z', 4],
  ['numbered.7', 'seven'],
  ['cells.1', 9],
  ['set.0', undefined],
  ['tags.2', undefined],
])('a cursor, a query and a printer agree on %s', (path, value) => {
  const log = openSequence(unsealed([record]));
  const printer = new Printer({ format: 'csv', columns: [path] });
  const [, cell] = String(Buffer.concat([...printer.records(log), ...printer.end()])).split('\n');
  expect([
    log.cursor(0).path(path)?.value(),
    [...log.query({ select: { path } })][0].path,
    JSON.parse(cell) || undefined,
  ]).toEqual([value, value, value]);
});
