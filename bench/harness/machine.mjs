import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cpus, totalmem, type } from 'node:os';

const TOOLS = { jq: '--version', rg: '--version', lnav: '-V' };

const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), 'utf8'));

/** The hardware and the versions of the peers. It throws if a tool is not installed. */
export function describeMachine() {
  const packages = Object.keys(readJson('../package.json').dependencies).map(
    (name) => `${name} ${readJson(`../node_modules/${name}/package.json`).version}`,
  );
  const tools = Object.entries(TOOLS).map(
    ([tool, flag]) => execFileSync(tool, [flag], { encoding: 'utf8' }).split('\n')[0],
  );
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${cpus().length} cores of ${cpus()[0].model}, ${memory}, ${type()}, Node ${process.versions.node}; ${[...packages, ...tools].join(', ')}.`;
}
