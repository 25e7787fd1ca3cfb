// What a suite reports to the run that started it, and how that reads as Markdown.

const send = (entry) => (process.send ? process.send(entry) : console.log(toMarkdown([entry])));

export const digits = (value) =>
  Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString('en-US', {
    maximumFractionDigits: 6,
  });

export function duration(seconds) {
  const [unit, size] = Object.entries({ s: 1, ms: 1e-3, µs: 1e-6 }).find(
    ([, size]) => seconds >= size,
  ) ?? ['ns', 1e-9];
  return `${Number((seconds / size).toPrecision(3))} ${unit}`;
}

export const timing = (time) =>
  time ? `${duration(time.median)} ±${Math.round(100 * time.spread)}%` : '';
export const megabytes = (bytes) => `${digits(bytes / 1e6)} MB`;

export function table(head, rows) {
  send({ head, rows });
}

/** A table with a column for each job and a row for each contender. */
export function timings(jobs, corner = '') {
  const names = [...new Set(Object.values(jobs).flatMap(Object.keys))];
  const rows = names.map((name) => [
    name,
    ...Object.values(jobs).map((times) => timing(times[name])),
  ]);
  send({ head: [corner, ...Object.keys(jobs)], rows, jobs });
}

/** How many times faster `ours` is than the fastest of `peers`. */
export const faster = (ours, ...peers) =>
  Math.min(...peers.map((peer) => peer.median)) / ours.median;
export const slower = (ours, peer) => ours.median / peer.median;

function target(claim, value, sign, goal, unit, met) {
  // A near miss must not round to its goal.
  const shown = !met && digits(value) === digits(goal) ? value.toPrecision(4) : digits(value);
  send({ target: [claim, shown + unit, `${sign} ${goal}${unit}`, met ? 'yes' : '**no**'] });
}

export const atLeast = (claim, value, least, unit = 'x') =>
  target(claim, value, '≥', least, unit, value >= least);
export const atMost = (claim, value, most, unit = 'x') =>
  target(claim, value, '≤', most, unit, value <= most);

/** Goals are ours, and tell a user nothing. */
export function toMarkdown(entries, { goals = true } = {}) {
  const targets = entries.filter((entry) => entry.target).map((entry) => entry.target);
  const tables = entries.filter((entry) => entry.head);
  const shown = (cells) => cells.slice(0, goals ? 4 : 2);
  if (targets.length > 0)
    tables.push({ head: shown(['', 'Measured', 'Goal', 'Met']), rows: targets.map(shown) });
  const line = (cells) => `| ${cells.join(' | ')} |`;
  return tables
    .map(({ head, rows }) =>
      [head, head.map((_, i) => (i === 0 ? '---' : '--:')), ...rows].map(line).join('\n'),
    )
    .join('\n\n');
}
