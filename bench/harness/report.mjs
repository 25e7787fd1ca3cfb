// What a suite reports to the run that started it, and how that reads as Markdown.
import { fastestOf, inWords } from './comparison.mjs';
import { digits, timing } from './figures.mjs';

const send = (entry) => (process.send ? process.send(entry) : console.log(toMarkdown([entry])));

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
  table([corner, ...Object.keys(jobs)], rows);
}

/**
 * A bar of the chart. `of` is 'library' or 'command', and `ours` must be a timing on default
 * settings. `peers` has every peer that did the job, so that the fastest is the one shown.
 */
export function headline(of, job, ours, peers) {
  const [peer, theirs] = fastestOf(peers);
  send({ headline: { of, job, peer, ours, theirs } });
}

/** A point for the README. It must say whether it is about the library or the command. */
export function claim(text) {
  send({ claim: text });
}

function target(name, shown, goal, value, isMet) {
  // A near miss can round to its goal, so a miss also has its exact value.
  const met = isMet ? 'yes' : `**no** (${Number(value.toPrecision(4))})`;
  send({ target: [name, shown, goal, met] });
}

/** Goals for a size, a count or a single time. A ratio of two timings uses the two below. */
export const atLeast = (name, value, least, unit) =>
  target(name, digits(value) + unit, `≥ ${least}${unit}`, value, value >= least);
export const atMost = (name, value, most, unit) =>
  target(name, digits(value) + unit, `≤ ${most}${unit}`, value, value <= most);

/** The goal that a comparison is at least `least` times as fast. */
export function speedGoal(name, comparison, least) {
  const { speedup } = comparison;
  target(name, inWords(comparison), `≥ ${least}x as fast`, speedup, speedup >= least);
}

/** The goal that a comparison takes at most `most` times as long. */
export function costGoal(name, comparison, most) {
  const cost = 1 / comparison.speedup;
  target(name, inWords(comparison), `≤ ${most}x as long`, cost, cost <= most);
}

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
