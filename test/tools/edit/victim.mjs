// Edits a document until it is killed. Each edit gives both of its ends the next number, and each
// line of output is a number that has been acknowledged.
import { writeSync } from 'node:fs';
import { openJournal, patchFile, poke } from 'cborseek/edit';

const [file, tier, start] = process.argv.slice(2);
const journal = tier === 'compact' && openJournal(file);

for (let n = Number(start) + 1; tier === 'poke'; n++) {
  poke(file, ['last'], n, { kind: 'document' });
  writeSync(1, `${n}\n`);
}

for (let n = Number(start) + 1; ; n++) {
  const patch = [
    { op: 'replace', path: '/first', value: [n, 'x'.repeat(n % 9)] },
    { op: 'replace', path: '/last', value: n },
  ];
  if (journal) journal.append(patch);
  else await patchFile(file, patch, { kind: 'document' });
  writeSync(1, `${n}\n`);
  if (journal) await journal.compact();
}
