import { readdirSync, readFileSync } from 'node:fs';

const FIXTURES = new URL('../fixtures/c-bson/', import.meta.url);

export default function seeds() {
  const documents = readdirSync(FIXTURES)
    .filter((name) => name.endsWith('.cbson'))
    .map((name) => readFileSync(new URL(name, FIXTURES)));
  return [...documents, Buffer.concat(documents)];
}
