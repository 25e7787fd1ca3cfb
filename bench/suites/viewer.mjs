// The viewer on a log of over 5 GB that was written with no options, in Debian's Chromium.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { event } from '../events.mjs';
import { dataFile, randomPositions, warm } from '../harness/data.mjs';
import { CBORSEEK, inNewProcess } from '../harness/processes.mjs';
import { atMost } from '../harness/report.mjs';

const RECORDS = process.env.BENCH_QUICK ? 1_000_000 : 26_000_000;
const JUMPS = 15;
const SCROLLED_PAGES = 100;

async function write({ createWriter }, file, count) {
  const { event } = await import('./bench/events.mjs');
  const writer = createWriter(file);
  for (let i = 0; i < count; i++) writer.write(event(i));
  writer.close();
  return count;
}

const file = dataFile('viewed.cbor');
inNewProcess(write, file, RECORDS);
warm(file);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
});
const page = await browser.newPage();
const appears = (selector) =>
  page.waitForFunction((one) => globalThis.document.querySelector(one), selector, { polling: 5 });

const started = performance.now();
const server = spawn(CBORSEEK[0], [CBORSEEK[1], 'view', file, '--no-open']);
let mostBytes = 0;
const watch = setInterval(() => {
  const [, kibibytes] = /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`));
  mostBytes = Math.max(mostBytes, 1024 * kibibytes);
}, 5);
await page.goto(`${String(await once(server.stdout, 'data')).trim()}?zone=utc`, {
  waitUntil: 'commit',
});
await appears('.row');
const rowsMs = performance.now() - started;
await appears('body:has([data-value]):has(.values):not(:has(aside .note))');
const panelsMs = performance.now() - started;

const jumps = [];
for (const position of randomPositions(JUMPS, RECORDS)) {
  const second = new Date(event(position).ts).toISOString().slice(0, 19);
  jumps.push(
    await page.evaluate(async (moment) => {
      const { document, requestAnimationFrame } = globalThis;
      const [input, start] = [document.querySelector('[name=moment]'), performance.now()];
      input.value = moment;
      input.form.requestSubmit();
      while (!document.querySelector(`time[datetime^="${moment}"]`))
        await new Promise(requestAnimationFrame);
      return performance.now() - start;
    }, second),
  );
}

const devtools = await page.context().newCDPSession(page);
async function heapAfterScrolling(pages) {
  await page.evaluate(async (count) => {
    const list = globalThis.document.querySelector('.scroller');
    for (let n = 0; n < count; n++) {
      const last = list.querySelector('.row:last-child');
      list.scrollTop = list.scrollHeight;
      while (!last.nextSibling) await new Promise(globalThis.requestAnimationFrame);
    }
  }, pages);
  await devtools.send('HeapProfiler.collectGarbage');
  return (await devtools.send('Runtime.getHeapUsage')).usedSize;
}
const early = await heapAfterScrolling(10);
const growth = (await heapAfterScrolling(SCROLLED_PAGES)) / early;

// The answers that hold the most: an exact percentile, the values of an id, and every pattern.
await page.getByLabel('What to chart').selectOption('p99:http.ms');
await page.getByRole('button', { name: /^trace/ }).click();
await page.getByRole('button', { name: 'Patterns' }).click();
await appears('body:has([data-series^=p99]):has(.patterns):not(:has([aria-busy=true]))');
clearInterval(watch);
server.kill();
await browser.close();
rmSync(file);

atMost('From starting the command to the first rows', rowsMs, 1000, ' ms');
atMost(
  'From starting the command to the histogram, and the fields with their values',
  panelsMs,
  2000,
  ' ms',
);
atMost(`A jump to a moment, the slowest of ${JUMPS}`, Math.max(...jumps), 200, ' ms');
atMost("The server's memory beside the mapping", mostBytes / 1e6, 300, ' MB');
atMost("The page's heap after 11,000 rows, against 1,000 rows", growth, 1.2, 'x the memory');
