// Sweeps one sample: `node run.mjs SAMPLE FOLDER CASES`. A call may give a result or a typed error.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CborseekError } from 'cborseek';
import fc from 'fast-check';
import { seeded } from '../support/index.mjs';
import { damageTo } from './damage.mjs';
import { SAMPLES } from './samples.mjs';

const [name, folder, cases] = process.argv.slice(2);
const { make, read, harmedFrom, fileName = 'input.cbor' } = SAMPLES[name];
const file = join(folder, fileName);
const output = join(folder, 'output');
const sound = await make(file);

let calls = 0;
const refusals = new Map();

/** Gives what `call` does, or nothing if that refuses the damage. */
async function attempt(call) {
  calls++;
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof CborseekError) || error.code === 'ERR_INTERNAL') throw error;
    refusals.set(error.code, error);
    return undefined;
  }
}

function sweep(bytes) {
  writeFileSync(file, bytes);
  return read({ file, bytes, output, attempt });
}

// A call that refuses the sound file would test nothing.
await sweep(sound);
for (const error of refusals.values()) throw error;

const damage = damageTo(sound, harmedFrom?.(sound));
for (const bytes of fc.sample(damage, seeded(Number(cases)))) await sweep(bytes);
if (refusals.size === 0) throw new Error('no call noticed any damage');
console.error(`${cases} files, ${calls} calls, ${refusals.size} kinds of error`);
