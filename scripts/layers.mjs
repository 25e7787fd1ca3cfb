// Fails on an include or an import that points up a layer, or that closes a cycle of files.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { root } from './native-sources.mjs';

/** Lowest first. A file is in the longest of these that its path starts with. */
const LAYERS = {
  native: [
    ...['base', 'storage/os', 'storage', 'storage/zstd', 'cbor/wire', 'cbor/resolve', 'cbor/value'],
    'cbor/batch',
    ...[
      'index',
      'index/stripe',
      'read/tape',
      'read',
      'query/report.hpp',
      'query/profile',
      'query',
      'query/sinks',
      'query/order',
      'query/groups',
      'query/run',
      'write/stripe',
      'write',
    ],
    ...['tools/compress', 'tools/repair', 'tools/edit'],
    ...[
      'formats/json',
      'formats/lines',
      'formats/cbor',
      'formats/print',
      'formats/arrow',
      'formats/cbson',
      'outputs',
      'binding',
    ],
  ],
  lib: [
    ...['core', 'files', 'logs', 'codec', 'sources', 'query', 'read', 'write/compress', 'write'],
    ...[
      'formats/import',
      'formats/print',
      'formats/save.ts',
      'formats/split.ts',
      'formats/parquet',
      'formats/export.ts',
      'formats/cbson',
      'tools/repair',
      'tools/edit',
    ],
    ...[
      'adapters/stream',
      'adapters/pino',
      'adapters/winston',
      'adapters/duckdb',
      'remote',
      'index.ts',
      'cli',
    ],
  ],
};

/** `{ to, typeOnly }` for each file of the tree that this one names. */
function dependenciesOf(folder, file) {
  const text = readFileSync(`${folder}/${file}`, 'utf8');
  if (!file.endsWith('.ts'))
    return Array.from(text.matchAll(/^#include "(.*?)"/gm), ([, to]) => ({ to }));
  return ts
    .preProcessFile(text, true, true)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName, pos }) => {
      const target = posix.join(posix.dirname(file), fileName.replace(/\.js$/, ''));
      const statement = text.slice(text.lastIndexOf(';', pos) + 1, pos);
      return {
        to: existsSync(`${folder}/${target}.ts`) ? `${target}.ts` : posix.join(target, 'index.ts'),
        typeOnly: /\b(import|export) type\b/.test(statement),
      };
    })
    .filter(({ to }) => !to.startsWith('..'));
}

function findCycle(graph) {
  const finished = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) return [...trail.slice(trail.indexOf(file)), file];
    if (finished.has(file)) return undefined;
    for (const { to, typeOnly } of graph.get(file) ?? []) {
      const cycle = !typeOnly && visit(to, [...trail, file]);
      if (cycle) return cycle;
    }
    finished.add(file);
    return undefined;
  };
  return [...graph.keys()].map((file) => visit(file, [])).find(Boolean);
}

export function faultsIn(folder, layers) {
  const files = readdirSync(folder, { recursive: true })
    .filter((name) => /\.([ch]pp|ts)$/.test(name))
    .map((name) => name.replaceAll(sep, '/'));
  const graph = new Map(files.map((file) => [file, dependenciesOf(folder, file)]));
  const layerOf = (file) =>
    layers
      .filter((layer) => `${file}/`.startsWith(`${layer}/`))
      .sort((a, b) => b.length - a.length)[0];

  const faults = [];
  for (const [file, dependencies] of graph) {
    const layer = layerOf(file);
    if (!layer) faults.push(`${file} is in no layer`);
    for (const { to } of layer ? dependencies : []) {
      if (layers.indexOf(layerOf(to)) > layers.indexOf(layer))
        faults.push(`${file} points up to ${to}`);
      if (layer === 'cli' && layerOf(to) !== 'cli' && posix.basename(to) !== 'index.ts')
        faults.push(`${file} goes past the public API to ${to}`);
    }
  }
  const cycle = findCycle(graph);
  return cycle ? [...faults, `a cycle: ${cycle.join(' → ')}`] : faults;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [tree, layers] of Object.entries(LAYERS)) {
    for (const fault of faultsIn(root + tree, layers)) {
      console.error(`${tree}: ${fault}`);
      process.exitCode = 1;
    }
  }
}
