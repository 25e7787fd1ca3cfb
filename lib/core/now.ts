/**
 * @internal Milliseconds on a steady clock. The first use of `performance` loads a dozen modules,
 * which a short command would notice.
 */
export const steadyNow = (): number => 1000 * process.uptime();
