// Puts a suite's tables and the chart into the manual, so that no figure is typed by hand.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, totalmem, type } from 'node:os';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { drawChart } from './chart.mjs';
import { toMarkdown } from './report.mjs';

const inDocs = (name) => fileURLToPath(new URL(`../../docs/${name}`, import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), 'utf8'));

export function describeMachine() {
  const peers = Object.keys(readJson('../package.json').dependencies).map(
    (name) => `${name} ${readJson(`../node_modules/${name}/package.json`).version}`,
  );
  const jq = execFileSync('jq', ['--version'], { encoding: 'utf8' }).trim();
  const [ripgrep] = execFileSync('rg', ['--version'], { encoding: 'utf8' }).split('\n');
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${cpus().length} cores of ${cpus()[0].model}, ${memory}, ${type()}, Node ${process.versions.node}; ${[...peers, jq, ripgrep].join(', ')}.`;
}

async function replaceSection(page, name, text) {
  const file = inDocs(page);
  const section = new RegExp(`(?<=<!-- bench:${name} -->).*?(?=<!-- /bench -->)`, 's');
  const markdown = readFileSync(file, 'utf8').replace(section, () => `\n\n${text}\n\n`);
  writeFileSync(file, await format(markdown, { ...(await resolveConfig(file)), filepath: file }));
}

export async function publish(suite, entries) {
  await replaceSection('performance.md', 'machine', describeMachine());
  await replaceSection(
    suite === 'scale' ? 'reference/scale.md' : 'performance.md',
    suite,
    toMarkdown(entries, { goals: false }),
  );
  if (suite === 'records') writeFileSync(inDocs('chart.svg'), drawChart(entries[0].jobs));
}
