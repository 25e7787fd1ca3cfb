import { encode, Keyword, Simple, Tagged } from 'cborseek';
import { event } from '../../bench/events.mjs';

export default function seeds() {
  const values = [
    [event(0), event(1), event(2)],
    { time: new Date(-1500), text: new Tagged(0, '2024-03-01T00:00:00Z'), big: -(2n ** 70n) },
    { floats: [NaN, -0, 1.5, 1e300, Infinity], cells: Int16Array.of(-1, 2), bytes: Buffer.of(1) },
    new Map([
      [1, new Set([undefined, new Simple(16)])],
      [new Keyword('a'), { 'b.c': '=1\t"é\u202e', b: { c: '007' } }],
    ]),
  ];
  const packings = [
    {},
    { profile: 'canonical' },
    { stringref: true, shapes: true, shapedMaps: true },
  ];
  return [
    ...values.flatMap((value) => packings.map((options) => encode(value, options))),
    Buffer.from('bf7f6161ff9f5f4101ffffffd9dfff8319e00081616101d9e0008102', 'hex'),
  ];
}
