// Builds test/threads/scan.cpp under ThreadSanitizer, and runs its queries on each kind of log.
//
//   npm run tsan
import { mkdirSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { writeCases } from '../test/threads/scan.cases.mjs';
import { runAll } from './jobs.mjs';
import { root } from './native-sources.mjs';
import { buildSanitized } from './sanitized.mjs';

const OUTPUT = 'build/tsan';
const PROGRAM = `${OUTPUT}/scan`;
const CASES = `${root}${OUTPUT}/cases`;

await buildSanitized({ folder: OUTPUT, flags: ['-fsanitize=thread'] }, [
  ['test/threads/scan.cpp', PROGRAM],
]);

rmSync(CASES, { recursive: true, force: true });
mkdirSync(CASES);
const cases = await writeCases(CASES);

// With addr2line, a report names its functions although LLVM's symbolizer is not installed.
process.env.TSAN_OPTIONS ??= 'halt_on_error=1:external_symbolizer_path=/usr/bin/addr2line';
const reports = await runAll(cases.map(([, args]) => [PROGRAM, ...args]));
cases.forEach(([log], n) => console.log(`${basename(log)}: ${reports[n]}`));
