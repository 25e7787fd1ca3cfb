// The viewer in Chromium. Every number on the page is compared with the command's.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createWriter, openSequence } from 'cborseek';
import { erase } from 'cborseek/edit';
import { bin, parseLines } from '../../support/cli.mjs';
import { range, scratch } from '../../support/index.mjs';
import { flipped } from '../../support/zstd.mjs';
import { output, writeLog } from '../support.mjs';
import { eventually, viewers } from './support.mjs';

const CHROMIUM = process.env.CHROMIUM ?? '/usr/bin/chromium';
const hasChromium = existsSync(CHROMIUM);
if (!hasChromium)
  process.stderr.write("Skipping the viewer's page, since Chromium is not installed.\n");
const inBrowser = hasChromium ? test : test.skip;

const [newFile, newViewer] = [scratch(), viewers()];
const START = Date.UTC(2024, 2, 1, 12);
const event = (n) => ({
  ts: START + 1000 * n,
  level: n % 10 === 0 ? 'error' : 'info',
  msg: n >= 1500 && n % 100 === 0 ? `db-${n} timed out` : `event ${n}`,
  trace: `t${n >> 1}`,
  ms: (n * 37) % 1000,
  user: n % 3 === 0 ? `${n % 12}` : n % 12,
});

let browser, context, page, folder, address;
const faults = [];
beforeAll(async () => {
  if (!hasChromium) return;
  const { chromium } = createRequire(import.meta.url)('playwright-core');
  mkdirSync((folder = newFile()));
  for (const [k, name] of ['api', 'web'].entries())
    writeLog(
      join(folder, `${name}.cbor`),
      range(1000, (n) => event(2 * n + k)),
    );
  [browser, { address }] = await Promise.all([
    chromium.launch({ executablePath: CHROMIUM }),
    newViewer([folder]),
  ]);
  context = await browser.newContext({ timezoneId: 'Europe/Paris' });
  page = await context.newPage();
  page.setDefaultTimeout(30_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'request',
    (request) => new URL(request.url()).hostname === '127.0.0.1' || faults.push(request.url()),
  );
  page.on(
    'console',
    (message) => /Content Security/.test(message.text()) && faults.push(message.text()),
  );
});
afterEach(() => expect(faults.splice(0)).toEqual([]));
afterAll(() => browser?.close());

const show = async (...args) => page.goto((await newViewer(args)).address);
const sees = (text, within = page) =>
  within
    .getByText(text, { exact: typeof text === 'string' })
    .first()
    .waitFor();
const button = (name) => page.getByRole('button', { name, exact: true });
const messages = () =>
  page
    .locator('.message')
    .allTextContents()
    .then((all) => all.map((text) => text.trim()));
const startsWith = (message) => eventually(async () => (await messages())[0] === message);
const settled = () =>
  eventually(async () => (await page.locator('[aria-busy=true]').count()) === 0);
const numberIn = (text) => Number(text.replaceAll(',', ''));
const counted = (...args) => parseLines(output(['count', folder, ...args]));
const bars = () =>
  page.$$eval('[data-value]', (all) =>
    all.map(({ dataset, parentElement }) => [
      parentElement.dataset.time,
      dataset.series,
      Number(dataset.value),
    ]),
  );

inBrowser(
  'the list has every record once, newest first, and holds only a few hundred',
  async () => {
    await page.goto(address);
    await startsWith('event 1999');
    await sees('2024-03-01 13:33:19.000');
    const seen = new Set();
    await eventually(async () => {
      const held = await messages();
      expect(held.length).toBeLessThanOrEqual(400);
      for (const message of held) seen.add(message);
      await page.$eval('.scroller', (list) => (list.scrollTop = list.scrollHeight));
      return seen.has('event 0');
    });
    expect([...seen]).toEqual(range(2000, (n) => event(1999 - n).msg));
  },
);

inBrowser('the list jumps to a moment, and the keyboard moves in it', async () => {
  await page.goto(`${address}?zone=utc`);
  await startsWith('event 1999');
  await page.getByLabel('The moment to jump to').fill('2024-03-01T12:10:01');
  await button('Jump').click();
  await sees('event 650');
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await sees('t300', page.locator('.record'));
  await page.keyboard.press('End');
  await sees('event 0');
  await page.keyboard.press('/');
  await page.keyboard.type('tra');
  await page.keyboard.press('Tab');
  await page.keyboard.type('=t7\n');
  await sees('2 matches');
});

inBrowser('the count, the download and the shown command agree', async () => {
  await page.goto(
    `${address}?${new URLSearchParams({ q: 'EVENT 1 level>=warn', w: `trace!="t'5"`, until: '2024-03-01T12:20:00Z' })}`,
  );
  await sees(/^\d+ matches$/);
  const command = await page.getByLabel('The equal command').textContent();
  const printed = execFileSync(
    'sh',
    ['-c', command.replace('cborseek', `"${process.execPath}" "${bin}"`)],
    { encoding: 'utf8' },
  );
  expect(parseLines(printed)).toHaveLength(31);
  await sees('31 matches');
  const download = async (format) => {
    const [file] = await Promise.all([
      page.waitForEvent('download'),
      page.getByLabel(`Download the matches as ${format}`).click(),
    ]);
    return readFileSync(await file.path(), 'utf8');
  };
  expect(await download('NDJSON')).toBe(printed);
  expect((await download('CSV')).trim().split('\n')).toHaveLength(32);
});

inBrowser("the histogram and the fields have the command's numbers", async () => {
  await page.goto(address);
  await page.locator('[data-value]').first().waitFor();
  const byLevel = counted('--group-by', 'ts:30s,$level').map((row) => [
    row.ts,
    row.$level,
    row.count,
  ]);
  expect((await bars()).sort()).toEqual(byLevel.sort());

  await page.getByLabel('What to chart').selectOption('p99:ms');
  await page.locator('[data-series="p99 of ms"]').first().waitFor();
  await settled();
  const slowest = counted('--group-by', 'ts:30s', '--agg', 'p=p99:ms');
  expect(await bars()).toEqual(slowest.map(({ ts, p }) => [ts, 'p99 of ms', p]));

  await page.getByLabel('What to chart').selectOption('by:user');
  await sees('other values');
  await settled();
  expect((await bars()).reduce((sum, [, , count]) => sum + count, 0)).toBe(2000);

  await page
    .getByRole('button', { name: /^user mixed: / })
    .and(page.locator('[aria-expanded]'))
    .waitFor();
  const values = page.getByLabel('Values of user');
  if ((await values.count()) === 0) await page.getByRole('button', { name: /^user mixed/ }).click();
  await values.waitFor();
  const [names, counts] = await Promise.all(
    ['.value', '.number'].map((part) => values.locator(part).allTextContents()),
  );
  const commonest = counted('--group-by', 'user', '--top', 8);
  expect([names, counts.map(numberIn)]).toEqual([
    commonest.map(({ user }) => JSON.stringify(user)),
    commonest.map(({ count }) => count),
  ]);
});

inBrowser('a drag zooms, clicks filter, and Back undoes each', async () => {
  await page.goto(address);
  const middleOf = async (bucket) => {
    const { x, y, width } = await page.locator('.bar').nth(bucket).boundingBox();
    return [x + width / 2, y + 10];
  };
  await page.mouse.move(...(await middleOf(2)));
  await page.mouse.down();
  await page.mouse.move(...(await middleOf(5)));
  await page.mouse.up();
  await sees('120 matches');
  await button('Exclude level "info"').click();
  await sees('12 matches');
  await startsWith('event 170');
  await page.locator('.line').first().click();
  await button('Show trace "t85" in every log, with no other filter').click();
  await startsWith('event 171');
  expect(await page.locator('.log').allTextContents()).toEqual(['web', 'api']);
  for (const count of ['12', '120', '2,000']) {
    await page.goBack();
    await sees(`${count} matches`);
  }
});

inBrowser('patterns that are new in the window come first, and lead to their records', async () => {
  const since = '2024-03-01T12:20:00Z';
  await page.goto(`${address}?tab=patterns&zone=utc&since=${since}`);
  await sees('new');
  const rows = await page.$$eval('tbody tr', (all) =>
    all.map(({ cells }) => [...cells].map((cell) => cell.textContent.trim())),
  );
  const expected = counted('--since', since, '--group-by', 'msg:pattern', '--agg', 'count,first');
  const cellsOf = ({ msg, count, first }, k) => [
    String(count),
    first.replace('T', ' ').replace('Z', ''),
    (k === 0 ? 'new ' : '') + msg,
  ];
  expect(rows).toEqual(expected.map(cellsOf));
  await page.getByText('db-# timed out').click();
  await sees('5 matches');
  await sees('pattern: db-# timed out');
});

inBrowser('a click on a value gives the count beside it, whatever its type', async () => {
  const kinds = [500, '500', true, 'true', 'x', ['x'], new Date(START), null];
  const records = kinds.flatMap((value, k) => range(k + 2, () => ({ value })));
  await show(writeLog(newFile(), records));
  await page.getByRole('button', { name: /^value mixed/ }).click();
  for (const k of kinds.keys()) {
    const item = page
      .getByLabel('Values of value')
      .getByRole('listitem')
      .filter({ has: page.getByText(String(k + 2), { exact: true }) });
    await item.getByLabel(/^Include/).click();
    await sees(`${k + 2} matches`);
    await page.goBack();
  }
});

inBrowser('errors and warnings stand beside the search', async () => {
  const header = page.locator('header');
  await page.goto(`${address}?q=(ms>1`);
  await sees(/a bracket is not closed/, header);
  await page.goto(`${address}?q=levl=error`);
  await sees(/has a field levl/, header);
  await sees(/^No record matches/);
});

inBrowser(
  'markup stays text, integers stay exact, and a huge record opens, in a log with no times',
  async () => {
    const markup = '<img src=x onerror="document.title=1">\'"';
    const huge = `${'x'.repeat(99)}\n`.repeat(100_000);
    const records = [
      { msg: 'huge', huge },
      { id: 2n ** 63n + 2n },
      { msg: markup, [markup]: markup, id: 2n ** 63n + 1n },
    ];
    await show(writeLog(newFile(), records));
    await sees(/^There are no records with a time/);
    await startsWith(markup);
    await page.locator('.line').last().click();
    await button('Show all 10,000,000 characters').waitFor();
    await page.keyboard.press('Escape');

    for (const label of ['Include id 9223372036854775809', /^Include \/<img/]) {
      await page.locator('.line').first().click();
      await page.locator('.record').getByLabel(label).click();
      await sees('1 match');
      await eventually(async () => (await page.locator('.line').count()) === 1);
      expect([await messages(), await page.locator('img').count()]).toEqual([[markup], 0]);
      await page.goBack();
      await eventually(async () => (await page.locator('.line').count()) === 3);
    }
  },
);

inBrowser('a damaged page is named, and the rest can be read', async () => {
  const file = writeLog(newFile(), range(60_000, event));
  const log = openSequence(file);
  const { offset } = log.cursor(30_000);
  log.close();
  writeFileSync(file, flipped(readFileSync(file), offset));
  await show(file);
  await startsWith('event 59999');
  await page.getByLabel('The moment to jump to').fill('2024-03-01T21:20:30');
  await button('Jump').click();
  await sees(/checksum.*cborseek recover/, page.locator('main'));
  await button('Oldest').click();
  await sees('event 0');
});

inBrowser(
  'it follows rotations and new logs, holds still while one reads, and drops what is erased',
  async () => {
    const live = newFile();
    mkdirSync(live);
    const writer = createWriter(join(live, 'api.cbor'), { rotate: { items: 4, compress: true } });
    const write = (...numbers) => (numbers.forEach((n) => writer.write(event(n))), writer.flush());
    write(1, 2, 3);
    await show(live);
    await startsWith('event 3');
    write(4, 5, 6);
    const other = writeLog(join(live, 'web.cbor'), [event(7)]);
    await startsWith('event 7');

    await page.locator('.line').nth(1).click();
    write(8);
    await sees('8 matches');
    await sees('Paused');
    expect((await messages())[0]).toBe('event 7');
    await erase(other, { msg: 'event 7' });
    await eventually(async () => !(await messages()).includes('event 7'));
    await writer.closeAsync();
  },
);
