// A record that cannot be decoded costs only itself, also among records of several types.
import { readFileSync } from 'node:fs';
import { encode, seal } from 'cborseek';
import { fromHex, range, scratch } from '../../support/index.mjs';
import { repairing } from './support.mjs';

const { fileOf, recovered } = repairing(scratch());

const BAD_DATE = 'a1 626174 c16178';
const BAD_TEXT = 'a1 626174 61ff';

async function expectOnlyItsLoss(hex, position, oddPosition, options) {
  const values = range(100, (n) => (n === oddPosition ? undefined : { n }));
  const items = values.map((value) => encode(value)).with(position, fromHex(hex));
  const file = fileOf(Buffer.concat(items));
  if (options) await seal(file, options);
  expect(await recovered(readFileSync(file))).toMatchObject({
    values: values.toSpliced(position, 1),
    lost: [{ item: position, items: 1 }],
    uncertain: [],
  });
}

describe.each([
  [50, 49],
  [50, 51],
  [50, 60],
  [3, 5],
  [98, 99],
])('record %i, near an `undefined` at %i,', (position, odd) => {
  test.each([
    ['holds a date of text', BAD_DATE],
    ['is a date of text', 'c16178'],
    ['holds a reference to nothing', 'a1 626174 d81905'],
  ])('%s', async (_, hex) => {
    await expectOnlyItsLoss(hex, position, odd, {});
    await expectOnlyItsLoss(hex, position, odd);
  });

  test('holds bad text under a checksum that matches', () =>
    expectOnlyItsLoss(BAD_TEXT, position, odd, { checksums: true }));
});

test('bad text costs only its record if usual ones stand between it and an odd one', () =>
  expectOnlyItsLoss(BAD_TEXT, 50, 60, {}));
