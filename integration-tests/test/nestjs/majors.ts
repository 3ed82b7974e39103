import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'tsup';
import { afterAll, onTestFinished } from 'vitest';
import { memory } from '../../src/kit';

const root = fileURLToPath(new URL('../../..', import.meta.url));

const ENTRY = `import 'reflect-metadata';
export * as jms from 'rhea-jms/nestjs';
export { prepareSend } from 'rhea-jms';
export * as common from '@nestjs/common';
export * as core from '@nestjs/core';
export * as terminus from '@nestjs/terminus';
export * as config from '@nestjs/config';
export * as testing from '@nestjs/testing';
export * as microservices from '@nestjs/microservices';
export * as cls from 'nestjs-cls';
export * as rxjs from 'rxjs';
export * as validator from 'class-validator';`;

/** Bundles the entry point into the folder that has one major of Nest installed, so that it imports that one. */
async function nestIn(folder: string) {
  const outDir = await mkdtemp(join(root, folder, 'node_modules', '.nest-'));
  afterAll(() => rm(outDir, { recursive: true }));
  // esbuild does not apply a tsconfig's paths to a file in node_modules.
  await writeFile(
    join(outDir, 'nest.ts'),
    ENTRY.replace(/'rhea-jms(?:\/(nestjs))?'/g, (_, name = 'client') =>
      JSON.stringify(join(root, 'packages', name, 'src/index.ts')),
    ),
  );
  await build({
    entry: [join(outDir, 'nest.ts')],
    outDir,
    format: 'esm',
    target: 'node20',
    outExtension: () => ({ js: '.mjs' }),
    external: [/^@nestjs\//, 'nestjs-cls', 'reflect-metadata', 'rxjs', 'class-validator'],
    tsconfig: join(root, 'tsconfig.base.json'),
    config: false,
    silent: true,
  });
  const { default: installed } = await import(join(root, folder, 'node_modules/@nestjs/core/package.json'));
  const nest = await import(join(outDir, 'nest.mjs'));
  return { version: installed.version, ...nest, ...applicationsOn(nest) };
}

function applicationsOn({ jms, common, core }) {
  function moduleOf(metadata) {
    class SomeModule {}
    common.Module(metadata)(SomeModule);
    return SomeModule;
  }

  /** An HTTP application that has not been initialised. */
  async function create({ imports = [], ...metadata }, jmsModule = jms.JmsModule.forRoot({ url: memory.url })) {
    const [errors, warnings] = [[], []];
    const logger = { log() {}, warn: (text) => warnings.push(text), error: (...parts) => errors.push(parts.join(' ')) };
    const root = moduleOf({ ...metadata, imports: [jmsModule, ...imports] });
    const app = await core.NestFactory.create(root, { logger, abortOnError: false });
    const connection = app.get(jms.JMS_CONNECTION);
    onTestFinished(() => (connection.state === 'closed' ? undefined : app.close()));
    const pools = app.get(jms.JmsPools);
    return { app, errors, warnings, pools, template: app.get(jms.JmsTemplate), stats: () => pools.all()[0].stats() };
  }

  async function start(...args) {
    const created = await create(...args);
    await created.app.init();
    return created;
  }

  return { moduleOf, create, start };
}

export const majors = [await nestIn('packages/nestjs'), await nestIn('integration-tests')];
