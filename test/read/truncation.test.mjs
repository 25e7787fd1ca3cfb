// A file that shrinks under its mapping. Each case has a process of its own, which a fault would kill.
import { copyFileSync, cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buildIndex } from 'cborseek';
import { range, root, runScript, scratch } from '../support/index.mjs';
import { unsealed } from '../support/logs.mjs';

const newFile = scratch();
const original = newFile();
const blob = new Uint8Array(128 * 1024).fill(7);
writeFileSync(original, buildIndex(unsealed(range(512, (n) => ({ blob, n })))));

/** Runs `body` with `file`, a log of 64 MiB, and `report`, which prints what a read gives or throws. */
function run(body, ...args) {
  const file = newFile();
  copyFileSync(original, file);
  const { stdout, stderr, signal } = runScript(
    `import { once } from 'node:events';
     import { truncateSync } from 'node:fs';
     import { createRequire } from 'node:module';
     import { Worker } from 'node:worker_threads';
     import { createWriter, openSequence } from 'cborseek';
     const file = process.argv[1];
     const report = async (read) => console.log(await (async () => read())().catch((e) => e.code));
     ${body}`,
    { args: [file, ...args] },
  );
  return { lines: stdout.split('\n').slice(0, -1), stderr, signal };
}

const survived = (...lines) => ({ lines, stderr: '', signal: null });

// Windows refuses to cut a file that is mapped.
const describeOnPosix = process.platform === 'win32' ? describe.skip : describe;

describeOnPosix('a truncated file is ERR_FILE_CHANGED', () => {
  test.each([
    'log.at(-1)',
    '[...log.values({ start: 300 })]',
    "cursor.get('n').value()",
    'cursor.raw()',
    "log.bisect('n', 400)",
    'log.query({ where: { n: 400 }, threads: 7 }).count()',
    "log.query({ threads: 7 }).aggregate({ by: ['n'] })",
  ])('for %s, and the next file reads', (read) => {
    const outcome = run(
      `const log = openSequence(file);
       const cursor = log.cursor(300);
       truncateSync(file, 0);
       await report(() => ${read});
       await report(() => ${read});
       log.close();
       await report(() => openSequence(process.argv[2]).at(-1).n);`,
      original,
    );
    expect(outcome).toEqual(survived('ERR_FILE_CHANGED', 'ERR_FILE_CHANGED', '511'));
  });

  test('for the scan of ready(), off the event loop', () => {
    const outcome = run(
      `const log = openSequence(file, { index: 'ignore' });
       truncateSync(file, 2 ** 20);
       await report(() => log.ready());`,
    );
    expect(outcome).toEqual(survived('ERR_FILE_CHANGED'));
  });

  test('in a worker, and then in the thread that shared it', () => {
    const outcome = run(
      `const log = openSequence(file);
       const worker = new Worker(
         \`const { parentPort, workerData } = require('node:worker_threads');
          const log = require('cborseek').openShared(workerData);
          parentPort.postMessage('open');
          parentPort.once('message', () => {
            try { parentPort.postMessage(log.at(-1).n); } catch (e) { parentPort.postMessage(e.code); }
          });\`,
         { eval: true, execArgv: [], workerData: log.share() },
       );
       await once(worker, 'message');
       truncateSync(file, 0);
       worker.postMessage('read');
       console.log(...(await once(worker, 'message')));
       await report(() => log.at(-2));`,
    );
    expect(outcome).toEqual(survived('ERR_FILE_CHANGED', 'ERR_FILE_CHANGED'));
  });

  test('when the cut leaves part of the page that holds the record', () => {
    const outcome = run(
      `const log = openSequence(file);
       const { dataEnd } = log.info();
       truncateSync(file, dataEnd - 2);
       await report(() => log.at(-1).n);`,
    );
    expect(outcome).toEqual(survived('ERR_FILE_CHANGED'));
  });
});

describeOnPosix("the program's own SIGBUS listener changes nothing for a truncated file", () => {
  const listen = "const listener = () => {}; process.on('SIGBUS', listener);";
  const cases = [
    ['added', listen],
    ['added and removed', `${listen} process.off('SIGBUS', listener);`],
    [
      'called',
      "setTimeout(() => process.kill(process.pid, 'SIGBUS')); await once(process, 'SIGBUS');",
    ],
  ];

  test.each(cases)('when it is %s', (_, meddle) => {
    const outcome = run(
      `const log = openSequence(file);
       const alive = setInterval(() => {}, 1000);
       ${meddle}
       clearInterval(alive);
       truncateSync(file, 0);
       await report(() => log.at(-1));`,
    );
    expect(outcome).toEqual(survived('ERR_FILE_CHANGED'));
  });

  test.each(cases)('when it is %s, and only a worker has loaded us', (_, meddle) => {
    const file = newFile();
    copyFileSync(original, file);
    const { stdout, stderr } = runScript(
      `import { once } from 'node:events';
       import { truncateSync } from 'node:fs';
       import { Worker } from 'node:worker_threads';
       const worker = new Worker(
         \`const { parentPort, workerData } = require('node:worker_threads');
          const log = require('cborseek').openSequence(workerData);
          parentPort.postMessage('open');
          parentPort.once('message', () => {
            try { log.at(-1); } catch (error) { console.log(error.code); }
          });\`,
         { eval: true, execArgv: [], workerData: process.argv[1] },
       );
       await once(worker, 'message');
       ${meddle}
       truncateSync(process.argv[1], 0);
       worker.postMessage('read');`,
      { args: [file] },
    );
    expect(stdout + stderr).toBe('ERR_FILE_CHANGED\n');
  });
});

describeOnPosix('the process lives', () => {
  test('when a mapped view is read after its bytes were cut off', () => {
    const outcome = run(
      `const view = openSequence(file).cursor(-1).get('blob').view({ mapped: true });
       truncateSync(file, 0);
       await report(() => view.at(-1));`,
    );
    expect(outcome).toEqual(survived('0'));
  });

  test('and keeps its records, when our own append cuts off a torn tail', () => {
    const outcome = run(
      `truncateSync(file, openSequence(file).info().dataEnd - 1000);
       const log = openSequence(file);
       const writer = createWriter(file, { mode: 'append' });
       writer.write({ n: 'new' });
       writer.close();
       await report(() => log.at(510).n);
       log.refresh();
       await report(() => log.at(511).n);`,
    );
    expect(outcome).toEqual(survived('510', 'new'));
  });
});

describeOnPosix('a SIGBUS that is not ours', () => {
  test('still ends the process', () => {
    const outcome = run(
      `await report(() => openSequence(file).at(-1).n);
       process.kill(process.pid, 'SIGBUS');
       setTimeout(() => console.log('alive'), 10_000);`,
    );
    expect(outcome).toEqual({ lines: ['511'], stderr: '', signal: 'SIGBUS' });
  });

  test('ends it again once the last listener is gone', () => {
    const outcome = run(
      `await report(() => openSequence(file).at(-1).n);
       setTimeout(() => console.log('alive'), 10_000);
       process.once('SIGBUS', () => process.kill(process.pid, 'SIGBUS'));
       process.kill(process.pid, 'SIGBUS');`,
    );
    expect(outcome).toEqual({ lines: ['511'], stderr: '', signal: 'SIGBUS' });
  });

  test("reaches the program's own listener", () => {
    const outcome = run(
      `const timer = setTimeout(() => console.log('not heard'), 10_000);
       process.on('SIGBUS', () => console.log('heard', clearTimeout(timer) ?? 'it'));
       await report(() => openSequence(file).at(-1).n);
       process.kill(process.pid, 'SIGBUS');`,
    );
    expect(outcome).toEqual(survived('511', 'heard it'));
  });

  test('reaches the addon that mapped the file: here, a second copy of the package', () => {
    const copy = newFile('copy');
    const binary = createRequire(import.meta.url)('node-gyp-build').path(root);
    cpSync(binary, join(copy, 'build/Release/cborseek.node'));
    for (const part of ['package.json', 'dist'])
      cpSync(join(root, part), join(copy, part), { recursive: true });
    symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));

    const outcome = run(
      `const earlier = createRequire(file)(process.argv[2]).openSequence(file);
       const ours = openSequence(process.argv[3]);
       truncateSync(file, 0);
       await report(() => earlier.at(-1));
       await report(() => ours.at(-1).n);`,
      copy,
      original,
    );
    expect(outcome).toEqual(survived('ERR_FILE_CHANGED', '511'));
  });
});
