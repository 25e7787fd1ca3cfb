// Writes docs/reference/api.md from the built declarations, or with --check fails if it is out of date. The page
// is both the reference and the record of what a release promises.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import { format, resolveConfig } from 'prettier';
import ts from 'typescript';
import { root } from './native-sources.mjs';

const PAGE = `${root}docs/reference/api.md`;
const ENTRIES = [
  'index',
  'tools/edit/index',
  'formats/cbson/index',
  'formats/parquet/index',
  'adapters/duckdb/index',
  'remote/index',
  'adapters/pino/index',
  'adapters/winston/index',
].map((name) => `${root}dist/${name}.d.ts`);

/** By the folder of lib/ that declares a name. */
const SECTIONS = {
  read: 'Reading',
  sources: 'Reading',
  write: 'Writing',
  'adapters/stream': 'Writing',
  query: 'Queries',
  'query/columns': 'Columns and export',
  formats: 'Columns and export',
  'query/merge': 'Queries',
  'query/pattern': 'Queries',
  'query/text': 'Queries',
  'read/dataset': 'Datasets',
  logs: 'Datasets',
  codec: 'Values',
  'formats/json': 'Importing JSON',
  'formats/print': 'Printing',
  'tools/repair': 'Verifying and recovering',
  'write/compress': 'Compression',
  core: 'Resources and errors',
  files: 'Resources and errors',
  'tools/edit': '`cborseek/edit`',
  'formats/cbson': '`cborseek/cbson`',
  'formats/parquet': '`cborseek/parquet`',
  'adapters/duckdb': '`cborseek/duckdb`',
  remote: '`cborseek/remote`',
  'adapters/pino': '`cborseek/pino`',
  'adapters/winston': '`cborseek/winston`',
};

const program = ts.createProgram(ENTRIES, { module: ts.ModuleKind.Node16, types: ['node'] });
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });
const faults = [];

function signature(node) {
  const text = printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile());
  if (/\bany\b/.test(text)) faults.push(`\`any\` in ${text}`);
  return text
    .replace(/^(export )?(default )?(declare )?(function )?|;$/g, '')
    .replace(/import\(".*?"\)\./g, '')
    .replace(/\s+/g, ' ')
    .replace(/^([\w ]+\?: .*) \| undefined$/, '$1');
}

function commentOf(node) {
  const { jsDoc } = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  const text = ts.getTextOfJSDocComment(jsDoc?.at(-1).comment) ?? '';
  return text.replace(/\{@link (.*?)\s*\}/g, '`$1`').replace(/\s+/g, ' ');
}

const code = (text) => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);
const bullet = (node) => `- ${code(signature(node))}${commentOf(node) && `<br>${commentOf(node)}`}`;
const isPublic = (member) =>
  !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier);

function describe(node) {
  if (!node.members) return bullet(node);
  const heading = signature(node).replace(/ \{( .*)? \}$/, '');
  const members = node.members.filter(isPublic).map((member) => `  ${bullet(member)}`);
  return [`- **${code(heading)}**${commentOf(node) && `<br>${commentOf(node)}`}`, ...members].join(
    '\n',
  );
}

function sectionOf(node) {
  const folder = dirname(relative(`${root}dist`, node.getSourceFile().fileName)).replace(sep, '/');
  if (!(folder in SECTIONS)) throw new Error(`lib/${folder} has public names, and no section`);
  return SECTIONS[folder];
}

const exported = ENTRIES.flatMap((entry) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry))),
)
  .map((symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  )
  .sort((a, b) => a.name.localeCompare(b.name, 'en'));
for (const { name, declarations } of exported)
  if (!commentOf(declarations[0])) faults.push(`${name} has no doc comment`);

const kindOrder = (node) =>
  [ts.isFunctionDeclaration, ts.isClassDeclaration, () => true].findIndex((is) => is(node));
const declarations = [...new Set(exported)]
  .flatMap((symbol) => symbol.declarations)
  .sort((a, b) => kindOrder(a) - kindOrder(b));
const sections = [...new Set(Object.values(SECTIONS))].map((title) =>
  [`## ${title}\n`, ...declarations.filter((node) => sectionOf(node) === title).map(describe)].join(
    '\n',
  ),
);

const introduction = `# API reference

Every public name, as \`npm run api\` writes it from the source. Short operations are synchronous.
Those on whole files return promises, and run off the event loop.`;
const page = await format([introduction, ...sections].join('\n\n'), {
  ...(await resolveConfig(PAGE)),
  filepath: PAGE,
});

if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, 'utf8') !== page)
  faults.push(
    'The public API has changed. Run `npm run api`, and check that the difference breaks no program.',
  );
for (const fault of faults) console.error(fault);
process.exitCode = Number(faults.length > 0);
