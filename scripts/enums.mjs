// Writes types/enums.d.ts from the core's enums, or with --check fails if it is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { root } from './native-sources.mjs';

const FILE = `${root}types/enums.d.ts`;

/** For each name in TypeScript: the file in native/, and the name there. */
const ENUMS = {
  Cbson: ['formats/cbson/elements.hpp', 'Type'],
  Flag: ['binding/call.cpp', 'Flag'],
  IndexMode: ['read/open_options.hpp', 'IndexMode'],
  Kind: ['index/frame.hpp', 'FileKind'],
  Op: ['read/tape/tape.hpp', 'Op'],
  QueryState: ['query/run/execution.hpp', 'State'],
  Register: ['binding/call.hpp', 'Register'],
  Revising: ['tools/edit/revision.hpp', 'Action'],
  Side: ['query/bisection.hpp', 'Side'],
  Spelling: ['query/pattern.hpp', 'Spelling'],
  Tail: ['write/survey.hpp', 'Tail'],
  TapeState: ['binding/call.cpp', 'TapeState'],
  TypeBit: ['query/filter.hpp', 'TypeBit'],
  ValueType: ['cbor/value/value_type.hpp', 'ValueType'],
};

function declarationOf([name, [file, nativeName]]) {
  const source = readFileSync(`${root}native/${file}`, 'utf8').replace(/\/\/.*/g, '');
  const [, body] = new RegExp(`enum (?:class )?${nativeName} : \\w+ {(.*?)}`, 's').exec(source);
  const members = body
    .split(',')
    .map((member) => member.trim())
    .filter(Boolean);
  return [
    `  /** \`${nativeName}\` in native/${file}. */`,
    `  const enum ${name} {`,
    ...members.map((member) => `    ${member},`),
    '  }',
  ].join('\n');
}

const text = `// Written by \`node scripts/enums.mjs\`. The C++ declarations describe the members.
declare namespace Native {
${Object.entries(ENUMS).map(declarationOf).join('\n\n')}
}
`;
if (!process.argv.includes('--check')) writeFileSync(FILE, text);
else if (readFileSync(FILE, 'utf8') !== text)
  throw new Error('types/enums.d.ts is out of date; `node scripts/enums.mjs` writes it again');
