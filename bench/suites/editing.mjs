// Changing one value, against decoding and encoding, and in files of two sizes.
import { decode, encodeIndexed, Fixed, openDocument } from '../../dist/bundle/index.js';
import { applyPatch, poke } from '../../dist/bundle/edit.js';
import { compare } from '../harness/comparison.mjs';
import { dataFile, events, quick, writeLog } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { costGoal, speedGoal, timings } from '../harness/report.mjs';

const EVENTS_PER_MB = 4900;
const MESSAGE = 'a message of another length, which moves everything after it';

const document = encodeIndexed({ events: [...events(20 * EVENTS_PER_MB)] });
let edited;
const patching = await race(
  {
    '`applyPatch`': () =>
      (edited = applyPatch(document, [
        { op: 'replace', path: '/events/50000/msg', value: MESSAGE },
      ])).length,
    'Decode, edit, encode'() {
      const value = decode(document);
      value.events[50_000].msg = MESSAGE;
      return (edited = encodeIndexed(value)).length;
    },
  },
  {
    before() {
      if (edited && openDocument(edited).root.get('events', 50_000, 'msg').value() !== MESSAGE)
        throw new Error('The edit is missing.');
    },
  },
);

function* counters(megabytes) {
  const some = [...events(EVENTS_PER_MB)].map((event) => ({
    seen: new Fixed(0, 'uint32'),
    ...event,
  }));
  for (let i = 0; i < megabytes; i++) yield* some;
}

let seen = 0;
const pokes = [10, quick ? 100 : 1000].map((megabytes) => {
  const file = writeLog(dataFile(`poke-${megabytes}.cbor`), counters(megabytes));
  const position = (megabytes * EVENTS_PER_MB) / 2;
  return [
    `\`poke\` in ${megabytes} MB`,
    () => void poke(file, [position, 'seen'], ++seen, { kind: 'sequence' }),
  ];
});
const poking = await race(Object.fromEntries(pokes), { rounds: 101 });

timings({ Time: { ...patching, ...poking } });
speedGoal(
  '`applyPatch` on 20 MB, against decoding and encoding',
  compare(...Object.values(patching)),
  15,
);
costGoal(
  'A poke in the large file, against the small file',
  compare(...Object.values(poking).reverse()),
  2,
);
