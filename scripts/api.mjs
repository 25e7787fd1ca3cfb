// Writes the API reference in docs/api from the doc comments, or with --check fails if it is out of date. It
// is also the record of what a release promises.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Application, Converter } from 'typedoc';
import { root } from './native-sources.mjs';

const FOLDER = `${root}docs/api`;
const isCheck = process.argv.includes('--check');
const out = isCheck ? mkdtempSync(join(tmpdir(), 'cborseek-api-')) : FOLDER;

/** For each entry point's source, the name by which users import it. */
const ENTRY_POINTS = new Map(
  Object.entries(JSON.parse(readFileSync(`${root}package.json`, 'utf8')).exports)
    .filter(([, { types }]) => types)
    .map(([name, { types }]) => [
      join(root, types.replace('dist', 'lib').replace('.d.ts', '.ts')),
      `cborseek${name.slice(1)}`,
    ]),
);

const app = await Application.bootstrapWithPlugins({
  plugin: ['typedoc-plugin-markdown'],
  name: 'The API',
  entryPoints: [...ENTRY_POINTS.keys()],
  tsconfig: `${root}tsconfig.json`,
  out,
  readme: 'none',
  excludeInternal: true,
  excludePrivate: true,
  excludeProtected: true,
  excludeExternals: true,
  disableSources: true,
  validation: { notExported: false, invalidLink: true, notDocumented: true },
  requiredToBeDocumented: ['Class', 'Interface', 'TypeAlias', 'Variable'],
  membersWithOwnFile: ['Class'],
  flattenOutputFiles: true,
  hidePageHeader: true,
  useCodeBlocks: true,
  expandParameters: true,
  parametersFormat: 'table',
  groupOrder: ['Functions', 'Classes', 'Constructors', 'Accessors', 'Properties', 'Methods', '*'],
  logLevel: 'Warn',
});
app.converter.on(Converter.EVENT_CREATE_DECLARATION, (context, reflection) => {
  const source = context.getSymbolFromReflection(reflection)?.declarations?.[0];
  reflection.name = ENTRY_POINTS.get(source?.fileName && join(source.fileName)) ?? reflection.name;
  // The one name that pino's entry point exports.
  if (reflection.name === 'export=') reflection.name = 'transport';
});

const project = await app.convert();
app.validate(project);
await app.generateOutputs(project);
if (app.logger.hasErrors() || app.logger.hasWarnings()) process.exitCode = 1;

if (isCheck) {
  const textOf = (folder) =>
    readdirSync(folder)
      .map((name) => name + readFileSync(join(folder, name), 'utf8'))
      .join('');
  if (textOf(out) !== textOf(FOLDER)) {
    console.error('docs/api is out of date; `npm run api` writes it again');
    process.exitCode = 1;
  }
  rmSync(out, { recursive: true });
}
