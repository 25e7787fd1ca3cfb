const { ok } = require('node:assert/strict');
const { resolve } = require('node:path');
const cborseek = require('cborseek');
const edit = require('cborseek/edit');
const mainJob = require('./main-job.cjs');

// The argument, if there is one, is the binary that must be the one in use.
const [binary] = process.argv.slice(2);
if (binary) ok(Object.keys(require.cache).some((path) => path.endsWith(resolve(binary))));
mainJob(cborseek, edit);
