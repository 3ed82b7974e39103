import { cp, readdir, readFile } from 'node:fs/promises';
import { basename, delimiter, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import manifest from '../../../package.json';
import testManifest from '../../package.json';
import { canLaunch } from '../../src/launchers/extras';
import { nodeDirectory } from '../../src/launchers/node';
import { bareClone, demoTable, folderWith, outputOf, root, run } from './outside';

// npm 12 refuses a git dependency without `--allow-git`, which older versions ignore.
const install = ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', '--allow-git=all'];
const ESM_BANNER = "const require = (await import('node:module')).createRequire(import.meta.url);";
const tool = (name) => join(root, 'integration-tests/node_modules/.bin', name);
const entries = Object.values(manifest.exports).flatMap(({ import: esm }) => (esm ? basename(esm.default, '.js') : []));

/** The code of these built files and of all that they import from dist/, by file. */
async function loadedBy(...files) {
  const loaded = new Map(files.map((file) => [file, '']));
  for (const file of loaded.keys()) {
    const code = await readFile(join(clone, 'dist', file), 'utf8');
    loaded.set(file, code);
    for (const [, next] of code.matchAll(/"\.\/([\w-]+\.c?js)"/g)) if (!loaded.has(next)) loaded.set(next, '');
  }
  return loaded;
}

const everyEntry = (extension) => entries.map((entry) => `${entry}.${extension}`);
const loadedByAll = () => loadedBy('cli.js', ...['cjs', 'd.cts', 'd.ts', 'js'].flatMap(everyEntry));
const matchesIn = (code, pattern) => [...new Set([...code.matchAll(pattern)].map(([, match]) => match))];

let clone = '';
let tarball = '';
let firstDemo = '';

beforeAll(async () => {
  clone = await bareClone();
  firstDemo = await outputOf(clone, ['npm', 'run', 'demo']);
  // The demo has just built dist/, and the install from git runs `prepare`.
  await outputOf(clone, ['npm', 'pack', '--ignore-scripts']);
  tarball = join(clone, `rhea-jms-${manifest.version}.tgz`);
});

async function newApplication() {
  const folder = await folderWith({ 'package.json': { name: 'application', private: true } });
  await cp(new URL('application', import.meta.url), folder, { recursive: true });
  return folder;
}

async function applicationWith(...packages) {
  const folder = await newApplication();
  for (const extension of ['mts', 'cts']) await cp(join(folder, 'typed.ts'), join(folder, `typed.${extension}`));
  await outputOf(folder, [...install, ...packages, `@types/node@${manifest.devDependencies['@types/node']}`]);
  return folder;
}

describe('a bare clone', () => {
  test('sets itself up and runs the demo', () => {
    expect(firstDemo).toContain(demoTable);
  });

  test('is left with nothing for git to report', async () => {
    expect(await outputOf(clone, ['git', 'status', '--porcelain'])).toBe('');
  });
});

describe('the tarball', () => {
  test('holds the build, the licence and the manual, and nothing else', async () => {
    const listed = await outputOf(clone, ['tar', '-tzf', tarball]);
    const expected = [
      'CHANGELOG.md',
      'LICENSE',
      'README.md',
      'package.json',
      ...[...(await loadedByAll()).keys()].map((file) => `dist/${file}`),
      ...(await outputOf(clone, ['git', 'ls-files', 'docs'])).trim().split('\n'),
    ];
    expect(listed.trim().split('\n').sort()).toEqual(expected.map((file) => `package/${file}`).sort());
  });

  test('passes publint, with its warnings taken as errors', async () => {
    expect(await run(clone, [tool('publint'), 'run', tarball, '--strict'])).toMatchObject({ status: 0 });
  });

  test('passes arethetypeswrong', async () => {
    expect(await outputOf(clone, [tool('attw'), tarball, '--no-definitely-typed'])).toContain('No problems found');
  });

  test('bundles no dependency, and of the manifest only its name and version', async () => {
    for (const [file, code] of await loadedByAll()) {
      expect(code, file).not.toMatch(/node_modules|devDependencies/);
      expect(code, file).not.toContain(clone);
    }
  });

  test.each(['js', 'cjs'])('has each class in one .%s file, so no entry point carries a copy', async (extension) => {
    const loaded = await loadedBy(...everyEntry(extension), ...(extension === 'js' ? ['cli.js'] : []));
    const classes = [...loaded.values()].flatMap((code) => matchesIn(code, /^var (\w+) = class\b/gm));
    expect(classes).toEqual(expect.arrayContaining(['Fifo', 'JmsError', 'MessageParts', 'GateError', 'Admin']));
    expect(classes.filter((name, index) => classes.indexOf(name) !== index)).toEqual([]);
  });

  test.each([
    ['index', ['client', 'flow'], ['debug', 'rhea', 'rhea-promise']],
    ['gate', ['flow', 'gate'], ['rhea']],
  ])('has an entry point %s that loads only %j and %j', async (entry, packages, libraries) => {
    const esm = await loadedBy(`${entry}.js`);
    const code = [...esm.values()].join('\n');
    expect(matchesIn(code, /^\/\/ packages\/(\w+)/gm).sort()).toEqual(packages);
    expect(matchesIn(code, /^(?:import |\} from )[^"]*"(?!node:|\.)([\w@-]+)/gm).sort()).toEqual(libraries);
    expect(esm.size, 'each file adds to the time of an import').toBeLessThanOrEqual(3);
    const commonJs = await loadedBy(`${entry}.cjs`);
    expect([...commonJs.keys()].sort()).toEqual([...esm.keys()].map((file) => file.replace(/js$/, 'cjs')).sort());
  });
});

describe.each([
  ['the tarball', () => tarball],
  ['git', () => `git+file://${clone}`],
])('installed from %s', (_source, specifier) => {
  let application = '';
  beforeAll(async () => {
    application = await applicationWith(specifier());
  });

  test.each(['esm.mjs', 'commonjs.cjs'])('runs from %s, which then ends by itself', async (program) => {
    expect(await run(application, ['node', program])).toEqual({ status: 0, stdout: '7 stopped\n', stderr: '' });
  });

  test('compiles and runs from TypeScript, as ESM and as CJS', async () => {
    const compiler = ['node', join(root, 'node_modules/typescript/bin/tsc')];
    const options = ['--strict', '--module', 'node16', '--target', 'es2022', '--lib', 'es2022', '--outDir', 'out'];
    await outputOf(application, [...compiler, ...options, 'typed.mts', 'typed.cts']);
    for (const program of ['out/typed.mjs', 'out/typed.cjs'])
      expect(await outputOf(application, ['node', program])).toBe('7 stopped\n');
  });

  test('keeps instanceof, typed values and destinations working across its two builds', async () => {
    expect(await outputOf(application, ['node', 'both-builds.mjs'])).toBe('17 error classes\n');
  });

  test('slows no promise once its last connection has closed', async () => {
    expect(await outputOf(application, ['node', 'async-hooks.mjs'])).toBe('false\nfalse\n');
  });

  test('has the command, which works with the admin of either build', async () => {
    expect(await outputOf(application, ['node', 'command.mjs'])).toBe('sent { id: 7 }\n1 0 paused\n');
  });

  test('brings no optional peer, and names the one that is missing', async () => {
    const installed = await readdir(join(application, 'node_modules'));
    expect(installed).toContain('rhea');
    expect(installed.filter((name) => ['ws', '@opentelemetry', '@nestjs', 'pg', 'tsup'].includes(name))).toEqual([]);

    const webSocket = `
      const broker = await (await import('rhea-jms/testing')).startTestBroker();
      const { ConnectionFactory } = await import('rhea-jms');
      await new ConnectionFactory({ url: 'ws://127.0.0.1:' + broker.port }).createConnection().catch((error) => {
        console.log(error.name, error.message);
      });
      await broker.close();`;
    expect(await outputOf(application, ['node', '--input-type=module', '-e', webSocket])).toMatch(
      /^ConfigurationError .*needs the package "ws"/,
    );
    const { stderr } = await run(application, ['node', '-e', "require('rhea-jms/opentelemetry')"]);
    expect(stderr).toContain("Cannot find module '@opentelemetry/api'");
  });
});

describe.runIf(canLaunch('nodeVersions'))('the tarball installs and runs', () => {
  test.each([
    [20, 'npm 10', ['npm', 'install']],
    [24, 'npm 11', ['npm', 'install']],
    [24, 'npm 12', ['npx', '--yes', 'npm@12', 'install']],
    [24, 'pnpm 10', ['npx', '--yes', 'pnpm@10', 'add']],
  ])('on Node %i with %s', async (major, installer, add) => {
    const env = { PATH: [await nodeDirectory(major), process.env.PATH].join(delimiter) };
    const application = await newApplication();
    const output = (...command) => outputOf(application, command, env);
    expect(await output('node', '--version')).toMatch(`v${major}.`);
    expect((await output(...add.slice(0, -1), '--version')).split('.')[0]).toBe(installer.split(' ')[1]);
    await output(...add, '--prefer-offline', tarball);
    for (const program of ['esm.mjs', 'commonjs.cjs'])
      expect(await run(application, ['node', program], env)).toEqual({ status: 0, stdout: '7 stopped\n', stderr: '' });
    expect(await output('node', 'command.mjs')).toBe('sent { id: 7 }\n1 0 paused\n');
  });
});

test("esbuild's bundles run with no node_modules, the ESM one with the manual's banner", async () => {
  const [application, alone] = [await applicationWith(tarball), await folderWith()];
  for (const [file, ...options] of [
    ['bundle.cjs'],
    ['bundle.mjs', '--format=esm', `--banner:js=${ESM_BANNER}`],
    ['small.mjs', '--format=esm', `--banner:js=${ESM_BANNER}`, '--minify'],
  ]) {
    const bundling = ['bundled.mjs', '--bundle', '--platform=node', `--outfile=${join(alone, file)}`];
    await outputOf(application, [tool('esbuild'), ...bundling, ...options]);
    expect(await run(alone, ['node', file]), file).toEqual({ status: 0, stdout: '7 stopped\n', stderr: '' });
  }
});

test('with OpenTelemetry installed, one instrumentation serves both builds', async () => {
  const sdk = '@opentelemetry/sdk-trace-node';
  const application = await applicationWith(tarball, `${sdk}@${testManifest.devDependencies[sdk]}`);
  expect(await outputOf(application, ['node', 'traced.mjs'])).toBe(
    `IllegalStateError\nsend orders rhea-jms ${manifest.version}\n`,
  );
});

test("the test broker works in jest's sandbox, on its fake timers", async () => {
  const application = await applicationWith(tarball, 'jest@30');
  const { status, stderr } = await run(application, ['npx', 'jest', '--runInBand', '--testTimeout=60000']);
  expect(stderr).toMatch(/Tests: +6 passed, 6 total/);
  expect(status).toBe(0);
});
