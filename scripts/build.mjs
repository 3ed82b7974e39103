// Builds dist/. It is also the `prepare` step of an install from git, where npm has put the root's tools in place.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { install, root } from './workspace.mjs';

process.chdir(root);
if (!existsSync('node_modules/tsup')) install();
const { build } = await import('tsup');
const { commonJs, entries, esm, types: typesConfig } = await import('../tsup.config.mjs');

// Files move into dist/ whole, so a program that is starting from it never finds one missing or half written.
const outDir = mkdtempSync(join(root, '.dist-'));
process.on('exit', () => rmSync(outDir, { recursive: true, force: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

// tsup's type bundler parses all sources anew for each folder that has an entry point, so it is given one folder.
const typeEntries = mkdtempSync(join(outDir, 'types-'));
const typesOf = {};
for (const [name, source] of Object.entries(entries)) {
  typesOf[name] = join(typeEntries, `${name}.ts`);
  writeFileSync(typesOf[name], `export * from '../../${source.replace(/\.ts$/, '')}';`);
}
await build({ ...typesConfig, dts: { ...typesConfig.dts, entry: typesOf }, outDir });
rmSync(typeEntries, { recursive: true });

await build({ ...esm, outDir });
const modules = readdirSync(outDir).filter((file) => file.endsWith('.js') && file !== 'cli.js');
// esbuild names each input in a comment, where the folder's random name would make every build differ.
const esbuildOptions = (options) => Object.assign(options, { absWorkingDir: outDir });
await build({ ...commonJs, entry: modules.map((file) => join(outDir, file)), outDir, esbuildOptions });

// tsup drops the `type` of `export type { SomeClass }`, and the types would promise a value that is not there.
for (const entry of Object.keys(entries)) {
  const values = await import(pathToFileURL(join(outDir, `${entry}.js`)));
  const mark = (name) => (name.startsWith('type ') || name.split(' ').at(-1) in values ? name : `type ${name}`);
  for (const file of [`${entry}.d.ts`, `${entry}.d.cts`]) {
    const types = readFileSync(join(outDir, file), 'utf8');
    const marked = types.replace(/(?<=^export \{ ).*?(?= \})/gm, (names) => names.split(', ').map(mark).join(', '));
    writeFileSync(join(outDir, file), marked);
  }
}

// An entry point must not arrive before the chunks that it imports.
const built = readdirSync(outDir).sort((a, b) => b.startsWith('chunk-') - a.startsWith('chunk-'));
mkdirSync('dist', { recursive: true });
for (const file of built) renameSync(join(outDir, file), join('dist', file));
for (const file of readdirSync('dist')) if (!built.includes(file)) rmSync(join('dist', file), { recursive: true });
