// Runs seeded sequences of the commands, and after each compares every reader with the model.
//   node test/model/run.mjs [--sequences 20000] [--commands 20] [--seed 1]
import './disk.mjs';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { commands } from './commands.mjs';
import { struck } from './disk.mjs';
import { World } from './world.mjs';

const { values } = parseArgs({
  options: {
    sequences: { type: 'string', default: '20000' },
    commands: { type: 'string', default: '20' },
    seed: { type: 'string', default: '1' },
    processes: { type: 'string', default: String(2 * availableParallelism()) },
  },
});
const [sequences, maxCommands, seed, processes] = [
  values.sequences,
  values.commands,
  values.seed,
  values.processes,
].map(Number);

async function runHere() {
  process.umask(0o022);
  // A failure after a commit is a warning.
  process.removeAllListeners('warning');
  const property = fc.asyncProperty(
    fc.commands(commands, { maxCommands, size: 'max' }),
    fc.constantFrom(32, 2),
    async (sequence, maxOpen) => {
      const world = new World();
      try {
        await world.open(maxOpen);
        await fc.asyncModelRun(() => ({ model: world, real: world }), sequence);
        await world.check(true);
      } finally {
        await world.close();
      }
    },
  );
  await fc.assert(property, { seed, numRuns: sequences, unbiased: true });
  console.log(
    `${sequences} sequences of seed ${seed} passed, with these faults: ${JSON.stringify(struck)}`,
  );
}

async function runShared() {
  const exits = Array.from({ length: processes }, (_, k) => {
    const share = {
      sequences: Math.ceil(sequences / processes),
      commands: maxCommands,
      seed: seed + k,
      processes: 1,
    };
    const flags = Object.entries(share).map(([name, value]) => `--${name}=${value}`);
    return once(fork(import.meta.filename, flags), 'exit');
  });
  if ((await Promise.all(exits)).some(([status]) => status !== 0)) process.exitCode = 1;
}

await (processes > 1 ? runShared() : runHere());
