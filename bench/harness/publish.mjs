// Puts a suite's tables, bars and claims into the manual, so that no figure is typed by hand.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { drawChart } from './chart.mjs';
import { toMarkdown } from './report.mjs';
import { PUBLISHED } from './suites.mjs';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
const PERFORMANCE = 'docs/performance.md';
/** Every suite's latest bars and claims, so that a run of a few suites keeps the others. */
const HEADLINES = 'bench/headlines.json';

function withSection(markdown, name, text) {
  const section = new RegExp(`(?<=<!-- bench:${name} -->).*?(?=<!-- /bench -->)`, 's');
  if (!section.test(markdown)) throw new Error(`The manual has no section for ${name}.`);
  return markdown.replace(section, () => `\n\n${text}\n\n`);
}

async function formatted(path, text) {
  const filepath = join(PROJECT, path);
  return format(text, { ...(await resolveConfig(filepath)), filepath });
}

export async function publish(suite, entries, machine, root = PROJECT) {
  const changed = new Map();
  const read = (path) => changed.get(path) ?? readFileSync(join(root, path), 'utf8');
  const replace = async (page, name, text) =>
    changed.set(page, await formatted(page, withSection(read(page), name, text)));

  await replace(PERFORMANCE, 'machine', machine);
  const page = suite === 'scale' ? 'docs/reference/scale.md' : PERFORMANCE;
  await replace(page, suite, toMarkdown(entries, { goals: false }));

  const kept = JSON.parse(read(HEADLINES));
  kept[suite] = entries.filter((entry) => entry.headline || entry.claim);
  const bySuite = PUBLISHED.filter((name) => kept[name]?.length).map((name) => [name, kept[name]]);
  const all = (kind) => bySuite.flatMap(([, some]) => some).flatMap((entry) => entry[kind] ?? []);
  changed.set(HEADLINES, await formatted(HEADLINES, JSON.stringify(Object.fromEntries(bySuite))));
  changed.set('docs/chart.svg', drawChart(all('headline')));
  const points = all('claim').map((claim) => `- ${claim}`);
  await replace('README.md', 'claims', points.join('\n'));

  // Written last and together, so that a failure above leaves the files in agreement.
  for (const [path, text] of changed) writeFileSync(join(root, path), text);
}
