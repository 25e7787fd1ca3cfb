import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawChart } from '../../bench/harness/chart.mjs';
import { publish } from '../../bench/harness/publish.mjs';
import { PUBLISHED } from '../../bench/harness/suites.mjs';
import { root, scratch } from '../support/index.mjs';

const newFile = scratch();
const PAGES = ['docs/performance.md', 'docs/reference/scale.md'];
const FILES = [...PAGES, 'README.md', 'docs/chart.svg', 'bench/headlines.json'];
const read = (folder, path) => readFileSync(join(folder, path), 'utf8');
const headlinesIn = (folder) => JSON.parse(read(folder, 'bench/headlines.json'));

function copyOfManual() {
  const folder = newFile();
  for (const path of FILES) cpSync(join(root, path), join(folder, path));
  return folder;
}

test('the manual has a section for each published suite, and no other', () => {
  const names = PAGES.flatMap((page) => read(root, page).match(/(?<=<!-- bench:)\S+/g));
  expect(names.sort()).toEqual(['machine', ...PUBLISHED].sort());
});

test('the chart and the README show the stored headlines', () => {
  const entries = Object.values(headlinesIn(root)).flat();
  const all = (kind) => entries.flatMap((entry) => entry[kind] ?? []);
  expect(read(root, 'docs/chart.svg')).toBe(drawChart(all('headline')));
  for (const claim of all('claim')) {
    expect(claim).toMatch(/the (library|command)/i);
    expect(read(root, 'README.md')).toContain(claim);
  }
});

test('publishing one suite replaces its figures and keeps the others', async () => {
  const folder = copyOfManual();
  const [ours, theirs] = [7.7, 1].map((median) => ({ median, spread: 0 }));
  const text = [
    { headline: { of: 'command', job: 'Cut & paste', peer: 'sed', ours, theirs } },
    { claim: 'The command has a new claim.' },
  ];
  await publish('text', [{ head: ['A new table'], rows: [] }, ...text], 'A new machine.', folder);

  expect(headlinesIn(folder)).toEqual({ ...headlinesIn(root), text });
  expect(read(folder, 'docs/chart.svg')).toMatch(/Cut &amp; paste.*7\.7x as long/);
  expect(read(folder, 'docs/chart.svg')).toContain('Read a random record');
  expect(read(folder, 'docs/chart.svg')).not.toContain('lnav');
  expect(read(folder, 'README.md')).toContain('- The command has a new claim.');
  expect(read(folder, PAGES[0])).toMatch(/A new machine\..*A new table/s);
});

test('a suite with no section changes nothing', async () => {
  const folder = copyOfManual();
  await expect(publish('features', [], 'A new machine.', folder)).rejects.toThrow('no section');
  for (const path of FILES) expect(read(folder, path)).toBe(read(root, path));
});
