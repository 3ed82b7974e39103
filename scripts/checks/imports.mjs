import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';
import { sourcesOf } from './sources.mjs';

/** The client's layers, from the top. Each may import those below its own row. `.` is the files beside index.ts. */
const LAYERS = [
  ['opentelemetry'],
  ['.'],
  ['pool'],
  ['session'],
  ['receive'],
  ['send'],
  ['transaction'],
  ['connection'],
  ['failover'],
  ['amqp'],
  ['brokers'],
  ['options', 'selector', 'codec'],
  ['async'],
  ['message'],
];

/** The client's public API, as opposed to its files. */
const PUBLIC_API = 'rhea-jms';

/** The other workspace packages that each may import. */
const PACKAGES = {
  flow: [],
  gate: ['flow'],
  client: ['flow'],
  testing: ['client', 'flow'],
  admin: ['client', 'flow'],
  postgres: [PUBLIC_API, 'flow'],
  nestjs: [PUBLIC_API, 'flow'],
};

/** Libraries that only one layer of the client may import. */
const CONFINED = { rhea: 'amqp', 'rhea-promise': 'amqp', '@opentelemetry/api': 'opentelemetry' };

/** No file of the receive pipeline may import itself by any route. */
const ACYCLIC = /^packages\/(flow\/src|client\/src\/(pool|receive|transaction))\//;

/** The public types of every layer name a received message, so any file may import that type. */
const MESSAGE = 'packages/client/src/receive/message';

const rankOf = (layer) => LAYERS.findIndex((row) => row.includes(layer));

/** Lists the imports in packages/ that run the wrong way, or in a circle. Imports of types count too. */
export function checkImports(root) {
  const read = (file) => readFileSync(join(root, file), 'utf8');
  const { dependencies, peerDependencies } = JSON.parse(read('package.json'));
  const { paths } = JSON.parse(read('tsconfig.base.json')).compilerOptions;
  const libraries = new Set(Object.keys({ ...dependencies, ...peerDependencies }));
  const sources = sourcesOf(root);

  function targetOf(file, specifier) {
    const alias = Object.keys(paths).find((name) => new RegExp(`^${name.replace('*', '.*')}$`).test(specifier));
    if (alias) return paths[alias][0].replace('*', specifier.slice(alias.length - 1));
    if (!specifier.startsWith('.')) return undefined;
    const target = posix.join(posix.dirname(file), specifier);
    return sources.includes(`${target}.ts`) || target.endsWith('.json') ? target : posix.join(target, 'index');
  }

  const graph = new Map(sources.map((file) => [file, []]));
  const faults = sources.flatMap((file) => {
    const from = placeOf(file);
    if (!(from.name in PACKAGES)) return `${file} is in no package of scripts/checks/imports.mjs`;
    if (from.layer && rankOf(from.layer) < 0) return `${file} is in no layer of scripts/checks/imports.mjs`;
    return ts.preProcessFile(read(file)).importedFiles.flatMap(({ fileName: specifier }) => {
      if (specifier.startsWith('node:')) return [];
      const target = targetOf(file, specifier);
      if (
        target === 'package.json' ||
        (target === MESSAGE && read(file).includes(`import type { Message } from '${specifier}'`))
      )
        return [];
      if (target) graph.get(file).push(target.replace(/(\.ts)?$/, '.ts'));
      const fault = target ? sourceFault(from, placeOf(target), specifier) : libraryFault(from, specifier, libraries);
      return fault ? `${file} imports ${specifier}: ${fault}` : [];
    });
  });
  const circles = sources.filter((file) => ACYCLIC.test(file)).map((file) => circleThrough(file, graph));
  const filesOf = (circle) => String(circle?.slice(1).sort());
  const distinct = circles.filter(
    (circle, index) => circle && circles.findIndex((other) => filesOf(other) === filesOf(circle)) === index,
  );
  return [...faults, ...distinct.map((circle) => `a circle of imports: ${circle.join(' > ')}`)];
}

/** The shortest route of imports from a file back to itself, if there is one. */
function circleThrough(start, graph) {
  const routes = new Map([[start, [start]]]);
  for (const [file, route] of routes) {
    for (const next of graph.get(file) ?? []) {
      if (next === start && file !== start) return [...route, start];
      if (!routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return undefined;
}

function placeOf(path) {
  const [, name, folder = '.'] = /^packages\/([^/]+)\/src\/(?:([^/]+)\/)?/.exec(path) ?? [];
  return { name, layer: name === 'client' ? folder : undefined };
}

function sourceFault(from, to, specifier) {
  if (to.name === undefined) return 'that is not source of a package';
  if (from.name !== to.name) return packageFault(from.name, to.name, specifier);
  if (from.layer === to.layer || rankOf(from.layer) < rankOf(to.layer)) return undefined;
  const named = (layer) => (layer === '.' ? 'the root files' : layer);
  return `${named(from.layer)} may not import ${named(to.layer)}`;
}

function packageFault(from, to, specifier) {
  const allowed = PACKAGES[from];
  if (allowed.includes(to)) return undefined;
  if (to !== 'client' || !allowed.includes(PUBLIC_API)) return `${from} may not import ${to}`;
  return specifier === PUBLIC_API ? undefined : `${from} may import only the client's public API, as '${PUBLIC_API}'`;
}

function libraryFault(from, specifier, libraries) {
  const [library] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
  // The build would copy it into dist/ without a word.
  if (!libraries.has(library)) return 'that is no dependency of the published package';
  const layer = CONFINED[library];
  return from.layer && layer && from.layer !== layer ? `only ${layer} may import ${library}` : undefined;
}
