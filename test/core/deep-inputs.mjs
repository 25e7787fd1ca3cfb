// Values at the greatest depth that is allowed. They are made on a thread that has the stack for it.
import { buildIndex } from 'cborseek';
import { fromHex, range } from '../support/index.mjs';

export const DEPTH = 2000;

/** C-BSON documents within each other, under the name of id 101. */
function nestedDocuments() {
  return range(DEPTH).reduce((inner) => {
    const outer = Buffer.concat([fromHex('00000000 03 6500'), inner, Buffer.of(0)]);
    outer.writeInt32LE(outer.length);
    return outer;
  }, fromHex('05000000 00'));
}

export function deepInputs() {
  const values = {
    maps: fromHex(`${'a16161'.repeat(DEPTH)}00`),
    arrays: fromHex(`${'81'.repeat(DEPTH)}00`),
    tags: fromHex(`${'c6'.repeat(DEPTH)}00`),
    keys: fromHex(`${'a1'.repeat(400)}${'00'.repeat(401)}`),
  };
  const wide = fromHex(`${`9864${'00'.repeat(99)}`.repeat(DEPTH)}00`);
  const indexed = buildIndex(wide, { kind: 'document' });
  return { values, indexed, documents: nestedDocuments() };
}
