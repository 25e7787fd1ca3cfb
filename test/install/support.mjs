// An empty project of a user's, and npm to run in it.
import { deepEqual, equal } from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { root } from '../../scripts/native-sources.mjs';

const NPM = process.env.npm_execpath;
if (!NPM) throw new Error('run these tests with `npm run test:install`');

// `npm run` tells its children where this project is, which they must not know.
const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package_|config_local_prefix)/i.test(name),
  ),
);

const VERBS = [
  'import node_modules/cborseek/examples/events.ndjson log.cbor',
  'import node_modules/cborseek/examples/events.ndjson app.cbor --rotate-items 300',
  ...['cat log.cbor', 'head log.cbor', 'tail log.cbor --format table', 'get log.cbor -1 ts'],
  ...['grep -E job.*steps log.cbor', 'query log.cbor -o rows.parquet', 'count log.cbor'],
  ...['info log.cbor', 'seal log.cbor', 'verify log.cbor', 'recover log.cbor fixed.cbor'],
  ...[
    'prune app.cbor --keep 1',
    'compress log.cbor z.cbor.zst',
    'decompress z.cbor.zst plain.cbor',
  ],
  ...['erase log.cbor -w level=warn', 'update log.cbor --all --unset user'],
  ...['patch log.cbor patch.json --sequence', 'split log.cbor parts --by level'],
].map((line) => line.split(' '));

export class Project {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'cborseek-install-')));

  constructor() {
    process.on('exit', () => rmSync(this.folder, { recursive: true, force: true }));
    cpSync(join(root, 'test/install/project'), this.folder, { recursive: true });
    writeFileSync(this.path('package.json'), '{ "private": true }');
  }

  path(...parts) {
    return join(this.folder, ...parts);
  }

  /** Runs Node here, whatever comes of it. */
  attempt(args, { env, ...options } = {}) {
    return spawnSync(process.execPath, args, {
      cwd: this.folder,
      encoding: 'utf8',
      env: { ...cleanEnv, ...env },
      ...options,
    });
  }

  /** Runs Node here, and returns its output if it succeeds. */
  node(args, options) {
    const { status, stdout, stderr } = this.attempt(args, options);
    equal(status, 0, `node ${args.join(' ')}\n${stdout}${stderr}`);
    return stdout;
  }

  npm(args, options) {
    return this.node([NPM, ...args], options);
  }

  /** Only what is installed: it never fetches a package of that name. */
  npx(args, options) {
    return this.node([join(dirname(NPM), 'npx-cli.js'), '--no', '--', ...args], options);
  }

  install(args, options) {
    this.npm(['install', '--prefer-offline', '--no-audit', '--no-fund', ...args], options);
  }

  /** Throws unless each entry point does some work, and each verb that the help lists. */
  runEverything() {
    // DuckDB is the user's to install.
    symlinkSync(join(root, 'node_modules/@duckdb'), this.path('node_modules/@duckdb'), 'junction');
    equal(this.node(['entry-points.mjs']), 'every entry point ran\n');
    writeFileSync(this.path('patch.json'), '[{ "op": "remove", "path": "/0" }]');
    for (const args of VERBS) this.node(['node_modules/cborseek/dist/bundle/cli.js', ...args]);
    equal(this.node(['viewer.mjs']), 'the viewer ran\n');
    const listed = this.npx(['cborseek', '--help']).match(/(?<=^ {2})\w+(?= \[options)/gm);
    deepEqual(new Set(listed), new Set([...VERBS.map(([verb]) => verb), 'view']));
  }

  /** Throws unless the main job runs to its end. */
  runMainJob(...args) {
    equal(this.node(args), 'the main job ran\n');
  }
}
