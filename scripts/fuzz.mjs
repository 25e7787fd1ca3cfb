// Builds the libFuzzer targets of test/fuzz under ASan and UBSan, and runs them from generated seeds.
//
//   npm run fuzz -- [TARGET...] [--seconds N]
//
// Without --seconds the run is short and repeatable. A finding is saved as build/fuzz/TARGET-*.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { runAll } from './jobs.mjs';
import { root } from './native-sources.mjs';
import { buildSanitized, CHECKED } from './sanitized.mjs';

const OUTPUT = 'build/fuzz';
/** A target whose inputs take long has fewer. */
const SHORT_RUNS = { stripes: 700, zstd: 400 };
const shortRun = (target) => ['-seed=1', `-runs=${SHORT_RUNS[target] ?? 1500}`];

const { values, positionals } = parseArgs({
  options: { seconds: { type: 'string' } },
  allowPositionals: true,
});
const all = readdirSync(`${root}test/fuzz`).flatMap((name) => /^(.+)\.cpp$/.exec(name)?.[1] ?? []);
const targets = positionals.length > 0 ? positionals : all;

mkdirSync(root + OUTPUT, { recursive: true });
await buildSanitized(
  CHECKED,
  targets.map((target) => [`test/fuzz/${target}.cpp`, `${OUTPUT}/${target}`]),
  ['-fsanitize=fuzzer'],
);

for (const target of targets) {
  const corpus = `${root}${OUTPUT}/${target}.corpus`;
  if (!values.seconds) rmSync(corpus, { recursive: true, force: true });
  mkdirSync(corpus, { recursive: true });
  const { default: seeds } = await import(`../test/fuzz/${target}.seeds.mjs`);
  (await seeds()).forEach((seed, n) => writeFileSync(`${corpus}/seed-${n}`, seed));
}

const logs = await runAll(
  targets.map((target) => [
    `${OUTPUT}/${target}`,
    ...(values.seconds ? [`-max_total_time=${values.seconds}`] : shortRun(target)),
    ...['-timeout=20', '-rss_limit_mb=2048', `-artifact_prefix=${OUTPUT}/${target}-`],
    `${OUTPUT}/${target}.corpus`,
  ]),
);
targets.forEach((target, n) => console.log(`${target}: ${/^Done .*/m.exec(logs[n])[0]}`));
