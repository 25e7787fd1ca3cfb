import { linesPrinted, startCborseek } from '../../support/cli.mjs';

/** Starts viewers, and stops them after the tests of the file. */
export function viewers() {
  const runs = [];
  afterAll(() => Promise.all(runs.map((run) => (run.child.kill(), run.done))));
  return async (args, options, opens = false) => {
    const run = startCborseek(['view', ...args, ...(opens ? [] : ['--no-open'])], options);
    runs.push(run);
    if (options?.input) run.child.stdin.write(options.input);
    await linesPrinted(run, 1);
    return Object.assign(run, { address: run.stdout.trim() });
  };
}

/** Resolves once `look` gives a value that is truthy. */
export async function eventually(look) {
  for (;;) {
    const value = await look();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
