import { Encoder } from 'cbor-x';
import { encode } from 'cborseek';

const texts = ['hay', 'needle', 'a needle in it', 'needl', 'hay'.repeat(9)];
const record = (n) => ({
  n,
  a: n % 11 === 0 ? [texts[n % 5]] : texts[n % 5],
  b: n % 13 === 0 ? [{ c: texts[n % 3] }, { d: 1 }] : { c: texts[n % 4], e: n / 2 },
});
const records = Array.from({ length: 120 }, (_, n) => record(n));

/** Long heads, chunked text, a repeated key and an indefinite length. */
const ODD = Buffer.from(
  'a1 780161 7806 6e6565646c65  a1 6161 7f 636e6565 63646c65 ff  a2 6161 00 6161 666e6565646c65  bf 6161 666e6565646c65 ff'.replaceAll(
    ' ',
    '',
  ),
  'hex',
);

export default function seeds() {
  const plain = Buffer.concat(records.map((one) => encode(one)));
  const packer = new Encoder({ sequential: true });
  return [
    plain,
    Buffer.concat([plain, ODD, plain]),
    ODD,
    Buffer.concat(Array.from({ length: 40 }, () => ODD)),
    Buffer.concat(records.map((one) => encode(one, { stringref: true }))),
    Buffer.concat(records.map((one) => Buffer.from(packer.encode(one)))),
  ];
}
