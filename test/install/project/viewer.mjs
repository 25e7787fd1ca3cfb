// The viewer runs until it is stopped, so it is started apart from the other verbs.
import { match } from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';

const command = ['node_modules/cborseek/dist/bundle/cli.js', 'view', 'log.cbor', '--no-open'];
const viewer = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'inherit'] });
try {
  const address = String(await once(viewer.stdout, 'data')).trim();
  const textOf = async (name) => (await fetch(address + name)).text();
  match(await textOf(''), /page\.js/);
  match(await textOf('page.js'), /Following new records/);
  match(await textOf('summary'), /"count":\d{3}/);
} finally {
  viewer.kill();
}
console.log('the viewer ran');
