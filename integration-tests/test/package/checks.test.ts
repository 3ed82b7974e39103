import { readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import manifest from '../../../package.json';
import { checkApi } from '../../../scripts/checks/api.mjs';
import { checkImports } from '../../../scripts/checks/imports.mjs';
import { checkLinks } from '../../../scripts/checks/links.mjs';
import { checkNames } from '../../../scripts/checks/names.mjs';
import { checkSamples } from '../../../scripts/checks/samples.mjs';
import { tally } from '../../../scripts/vitest-tally.mjs';
import tsconfig from '../../../tsconfig.base.json';
import { folderWith, root, run } from './outside';

describe('the direction of imports', () => {
  async function problemsOf(file, code, others = {}) {
    const present = ['flow/src/index.ts', 'testing/src/index.ts', 'client/src/connection.ts'];
    const folder = await folderWith({
      'package.json': manifest,
      'tsconfig.base.json': tsconfig,
      ...Object.fromEntries(present.map((name) => [`packages/${name}`, ''])),
      [`packages/${file}`]: code,
      ...others,
    });
    return checkImports(folder);
  }

  const downwards = [
    'opentelemetry',
    'pool',
    'session',
    'receive',
    'send',
    'failover',
    'amqp',
    'brokers',
    'codec',
    'message',
  ];

  test.each(downwards)('%s may import the layers below it, and none above', async (layer) => {
    const code = downwards.map((other) => `import '../${other}/file';`).join('\n');
    const above = downwards.slice(0, downwards.indexOf(layer));
    expect(await problemsOf(`client/src/${layer}/file.ts`, code)).toEqual(
      above.map(
        (other) => `packages/client/src/${layer}/file.ts imports ../${other}/file: ${layer} may not import ${other}`,
      ),
    );
  });

  test.each([
    ['client/src/receive/a/b.ts', "import type { A } from '../../pool/lanes';", 'receive may not import pool'],
    ['client/src/receive/a.ts', "export * from '../pool';", 'receive may not import pool'],
    ['client/src/receive/a.ts', "await import('../pool/lanes');", 'receive may not import pool'],
    ['client/src/receive/a.ts', "import '@rhea-jms/client/pool/lanes';", 'receive may not import pool'],
    ['client/src/pool/a.ts', "import '../connection';", 'pool may not import the root files'],
    ['client/src/pool/a.ts', "import '..';", 'pool may not import the root files'],
    ['client/src/index.ts', "import './opentelemetry';", 'the root files may not import opentelemetry'],
    ['client/src/options/a.ts', "import '../codec/value';", 'options may not import codec'],
    ['client/src/receive/a.ts', "import 'rhea';", 'only amqp may import rhea'],
    ['client/src/codec/a.ts', "import 'rhea/lib/types.js';", 'only amqp may import rhea'],
    ['client/src/index.ts', "import 'rhea-promise';", 'only amqp may import rhea-promise'],
    ['client/src/receive/a.ts', "import '@opentelemetry/api';", 'only opentelemetry may import'],
    ['client/src/receive/a.ts', "import 'fast-check';", 'no dependency'],
    ['client/src/receive/a.ts', "import 'rhea-jms/testing';", 'client may not import testing'],
    ['client/src/receive/a.ts', "import '../../test/helper';", 'not source of a package'],
    ['client/src/extras/a.ts', '', 'is in no layer'],
    ['extras/src/a.ts', '', 'is in no package'],
    ['postgres/src/a.ts', "import '@rhea-jms/client/connection';", "only the client's public API"],
    ['postgres/src/a.ts', "import '../../client/src/index';", "only the client's public API"],
    ['flow/src/a.ts', "import 'rhea-jms';", 'flow may not import client'],
    ['flow/src/a.ts', "import '../../client/src/message/errors';", 'flow may not import client'],
  ])('%s: %s is refused', async (file, code, reason) => {
    expect(await problemsOf(file, code)).toEqual([expect.stringContaining(reason)]);
  });

  test('a circle through the receive pipeline is refused, even if it is made of types', async () => {
    const problems = await problemsOf('client/src/receive/acknowledge/a.ts', "import type { B } from '../b';", {
      'packages/client/src/receive/b.ts': "import type { C } from './c';",
      'packages/client/src/receive/c.ts': "import type { A } from './acknowledge/a';",
    });
    const route = ['acknowledge/a', 'b', 'c', 'acknowledge/a'].map((name) => `packages/client/src/receive/${name}.ts`);
    expect(problems).toEqual([`a circle of imports: ${route.join(' > ')}`]);
  });

  test('amqp may import rhea and flow, and a comment is no import', async () => {
    const code = "import 'rhea';\nimport '@rhea-jms/flow';\nimport 'node:net';\n// import '../pool';";
    expect(await problemsOf('client/src/amqp/a.ts', code)).toEqual([]);
  });
});

describe('names', () => {
  const problemsOf = async (files) =>
    checkNames(await folderWith(Object.fromEntries(files.map(([file, code]) => [`packages/${file}`, code]))));

  test.each([
    ['send/a.ts', 'const isRabbitMq = true;'],
    ['send/a.ts', 'class A { #artemisQueue; }'],
    ['send/a.ts', "import { marks } from '../brokers/activemq/marks';"],
    ['send/a.ts', "properties['_AMQ_GROUP_ID'];"],
    ['receive/a.ts', "if (dialect.traits.family !== 'generic') settle();"],
    ['receive/a.ts', 'switch (family) {}'],
    ['brokers/dialect.ts', "type Name = 'rabbitmq';"],
    ['brokers/generic/dialect.ts', 'artemisMarks;'],
  ])('%s may not name a broker by %s', async (file, code) => {
    expect(await problemsOf([[`client/src/${file}`, code]])).toEqual([
      expect.stringContaining(`${file}:1 names a broker`),
    ]);
  });

  test("a broker's folder, a file that joins them, a comment and advice may name one", async () => {
    const files = [
      ['client/src/brokers/artemis/a.ts', "const artemis = family === 'artemis';"],
      ['client/src/brokers/detect.ts', "import './rabbitmq/dialect';"],
      ['client/src/send/a.ts', "/** On RabbitMQ. */\nconst MAX_AMQP_PRIORITY = 'RabbitMQ takes no more.';"],
    ];
    expect(await problemsOf(files)).toEqual([]);
  });

  test('two classes may not share a name, even in two packages', async () => {
    const files = [
      ['admin/src/a.ts', 'export abstract class Pass {}\nclass Other {}'],
      ['client/src/b.ts', 'function make() { return class Pass {}; }'],
    ];
    expect(await problemsOf(files)).toEqual([
      'packages/admin/src/a.ts and packages/client/src/b.ts each have a class Pass',
    ]);
  });
});

const builtPackage = (types, others) =>
  folderWith({
    'package.json': { ...manifest, exports: { '.': manifest.exports['.'] } },
    'dist/index.d.ts': types,
    ...others,
  });
const pool = (member = '/** Doc. */\nsize: number;') =>
  `/** Doc. */\ndeclare class Pool {\n#private;\nprotected hidden: 1;\n${member}\n}\nexport { Pool };\n`;

describe('the API check', () => {
  test('fails without a report, passes after an update, and fails again on a change', async () => {
    const folder = await builtPackage(pool());
    expect(checkApi(folder)).toEqual([expect.stringContaining('api/index.api.md differs')]);
    expect(checkApi(folder, { update: true })).toEqual([]);
    expect(checkApi(folder)).toEqual([]);

    const change = (types) => writeFile(join(folder, 'dist/index.d.ts'), types);
    await change(pool('/** Other words. */\nsize: number;'));
    expect(checkApi(folder)).toEqual([]);
    await change(pool('/** Doc. */\nsize: string;'));
    expect(checkApi(folder)).toEqual([expect.stringMatching(/- +size: number;\n +\+ +size: string;/)]);
    await change(pool().replace('{ Pool }', '{ type Pool }'));
    expect(checkApi(folder)).toEqual([expect.stringContaining('+ // export { type Pool }')]);
  });

  test.each([
    ['declare function f(): void;\nexport { f };', 'f has no TSDoc'],
    ['declare const c: 1;\nexport { c };', 'c has no TSDoc'],
    [pool('size: number;'), 'Pool.size has no TSDoc'],
    [pool('/** */\nconstructor();'), 'Pool.constructor has no TSDoc'],
    [`interface Base {\nsize: 1;\n}\n${pool()}`, 'Base.size has no TSDoc'],
    [pool('/** Doc. */\nrun(): Promise<any>;'), 'Pool uses any'],
    [`import { Receiver } from 'rhea';\n${pool()}`, 'its types import rhea'],
    [pool("/** Doc. */\nlink: import('rhea-promise').Receiver;"), 'its types import rhea-promise'],
    [`import { Span } from '@opentelemetry/api';\n${pool()}`, 'its types import @opentelemetry/api'],
  ])('%j: %s', async (types, problem) => {
    expect(checkApi(await builtPackage(types), { update: true })).toEqual([`rhea-jms: ${problem}`]);
  });
});

test('each TypeScript block is compiled alone, against the built types', async () => {
  const block = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n`;
  const valid = "import { Pool } from 'rhea-jms';\nconst pool = await new Pool();";
  const folder = await builtPackage(pool(), {
    'README.md': block('ts', valid) + block('ts', `${valid}\npool.length;`) + block('js', 'no program'),
    'docs/page.md': `- In a list:\n${block('typescript', 'pool.size;').replace(/^/gm, '  ')}`,
  });
  await symlink(join(root, 'node_modules'), join(folder, 'node_modules'));
  expect(checkSamples(folder)).toEqual([
    expect.stringMatching(/^README.md:8: Property 'length' does not exist/),
    expect.stringMatching(/^docs\/page.md:3: Cannot find name 'pool'/),
  ]);
});

describe('links', () => {
  const pages = {
    'README.md': [
      '[a](docs/page.md) [b](docs/page.md#why-stats-is-empty) [c](docs/page.md#twice-1) [d](https://example.com/x)',
      '`[in code](nowhere.md)`',
      '[e](docs/gone.md) [f](docs/page.md#a-comment)',
    ].join('\n'),
    'docs/page.md':
      '# Why `stats()` is empty?\n## Twice\n## Twice\n```sh\n# A comment\n```\n[up](../README.md) ![chart](a.svg) [here](#once)',
  };

  test('one to a missing file or heading is named', async () => {
    expect(checkLinks(await folderWith(pages))).toEqual([
      'README.md:3: docs/gone.md names no file',
      'README.md:3: docs/page.md#a-comment names no heading',
      'docs/page.md:7: a.svg names no file',
      'docs/page.md:7: #once names no heading',
    ]);
  });

  test('the command fails if a check finds something, or does not exist', async () => {
    const check = (name, folder) => run(root, ['node', 'scripts/check.mjs', name, '--root', folder]);
    const sound = await folderWith({ 'docs/page.md': '[self](page.md)' });
    expect(await check('links', sound)).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(await check('links', await folderWith(pages))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('gone.md'),
    });
    expect(await check('lynx', sound)).toMatchObject({ status: 2 });
  });
});

describe('the count that ends npm test', () => {
  const passing = "test('a', () => {});";

  test.each([
    ['passes', passing, { passed: 1, failed: 0 }],
    ['has a failing test', `${passing} test('b', () => { throw 1; });`, { passed: 1, failed: 1 }],
    ['cannot load', "throw new Error('broken');", { passed: 0, failed: 1 }],
    ['has a failing hook', `beforeAll(() => { throw 1; }); ${passing}`, { passed: 0, failed: 1, skipped: 1 }],
    [
      'leaves an unhandled rejection',
      "test('a', () => new Promise((resolve) => { Promise.reject(1); setImmediate(resolve); }));",
      { passed: 1, failed: 1 },
    ],
  ])('for a file that %s', async (_name, code, expected) => {
    const folder = await folderWith({ 'one.test.mjs': code });
    const vitest = [join(root, 'node_modules/.bin/vitest'), 'run', '--globals'];
    const { status } = await run(folder, [...vitest, '--reporter=json', '--outputFile.json=report.json']);
    const report = JSON.parse(await readFile(join(folder, 'report.json'), 'utf8'));
    expect(tally(report, status === 0)).toMatchObject(expected);
  });

  test('has a failure if vitest wrote no report', () => {
    expect(tally(undefined, true)).toEqual({ passed: 0, failed: 1, skipped: 0 });
  });
});
