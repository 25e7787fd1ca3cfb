import { deepStrictEqual } from 'node:assert/strict';
import Benchmark from 'benchmark';
import { quick } from './data.mjs';

const ROUNDS = quick ? 3 : 7;
/** A contender stops after three rounds once it has used this many seconds. */
const PATIENCE = 6;

/** The median, and half of the interquartile range as a share of it. */
export function summarize(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.round(share * (sorted.length - 1))];
  return { median: at(0.5), spread: (at(0.75) - at(0.25)) / 2 / at(0.5) };
}

async function interleave(contenders, sample, rounds = ROUNDS) {
  const names = Object.keys(contenders);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  const spent = Object.fromEntries(names.map((name) => [name, 0]));
  for (let round = 0; round < rounds; round++) {
    for (const name of names) {
      if (round >= 3 && spent[name] > PATIENCE) continue;
      const start = performance.now();
      samples[name].push(await sample(contenders[name], name));
      spent[name] += (performance.now() - start) / 1000;
    }
  }
  return Object.fromEntries(names.map((name) => [name, summarize(samples[name])]));
}

function answerChecker() {
  let first;
  return (name, answer) => {
    first ??= { name, answer };
    deepStrictEqual(answer, first.answer, `${name} and ${first.name} give different answers`);
  };
}

/**
 * Times each contender in turn, round after round, and checks that all return the same answer.
 * `before(name)` and `after(name)` are not timed. Gives seconds for each of `per` units of work.
 */
export function race(contenders, { per = 1, before, after, rounds } = {}) {
  const check = answerChecker();
  const sample = async (run, name) => {
    await before?.(name);
    const start = performance.now();
    const answer = await run();
    const seconds = (performance.now() - start) / 1000;
    check(name, answer);
    await after?.(name);
    return seconds / per;
  };
  return interleave(contenders, sample, rounds);
}

/** As `race`, for calls too short to time alone, which benchmark.js repeats. */
export function microRace(contenders, { per = 1, answerOf = (result) => result } = {}) {
  const check = answerChecker();
  for (const [name, run] of Object.entries(contenders)) check(name, answerOf(run()));
  const options = { minSamples: 2, maxTime: 0.01, minTime: quick ? 0.004 : 0.02 };
  return interleave(contenders, (run) => {
    const benchmark = new Benchmark(() => (globalThis.kept = run()), options).run();
    if (benchmark.error) throw benchmark.error;
    return Math.min(...benchmark.stats.sample) / per;
  });
}

/** A contender that calls `run` a number of times, for one that is asynchronous and short. */
export const repeated = (times, run) => async () => {
  for (let i = 1; i < times; i++) await run();
  return run();
};
