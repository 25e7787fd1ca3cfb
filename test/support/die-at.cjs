// Preloaded, it kills the process just before its DIE_AT-th change to a file, or halfway through it.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

let changesLeft = Number(process.env.DIE_AT);

const halves = {
  writeSync: (file, bytes, offset, length, at) =>
    length === undefined ? [file, bytes.slice(0, 0)] : [file, bytes, offset, length >> 1, at],
  writeFileSync: (file, text) => [file, text.slice(0, text.length >> 1)],
};

for (const name of [
  'writeSync',
  'writeFileSync',
  'renameSync',
  'fsyncSync',
  'ftruncateSync',
  'linkSync',
  'unlinkSync',
]) {
  const change = fs[name];
  fs[name] = (...args) => {
    if (args[0] === 1 || args[0] === 2 || --changesLeft !== 0) return change(...args);
    if (name in halves) change(...halves[name](...args));
    process.kill(process.pid, 'SIGKILL');
  };
}
syncBuiltinESMExports();
