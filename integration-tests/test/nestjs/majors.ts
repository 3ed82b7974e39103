import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'tsup';
import { afterAll } from 'vitest';

const root = fileURLToPath(new URL('../../..', import.meta.url));

const ENTRY = `import 'reflect-metadata';
export * as jms from 'rhea-jms/nestjs';
export * as common from '@nestjs/common';
export * as core from '@nestjs/core';
export * as terminus from '@nestjs/terminus';
export * as rxjs from 'rxjs';
export * as validator from 'class-validator';`;

/** Bundles the entry point into the folder that has one major of Nest installed, so that it imports that one. */
async function nestIn(folder: string) {
  const outDir = await mkdtemp(join(root, folder, 'node_modules', '.nest-'));
  afterAll(() => rm(outDir, { recursive: true }));
  // esbuild does not apply a tsconfig's paths to a file in node_modules.
  await writeFile(
    join(outDir, 'nest.ts'),
    ENTRY.replace('rhea-jms/nestjs', join(root, 'packages/nestjs/src/index.ts')),
  );
  await build({
    entry: [join(outDir, 'nest.ts')],
    outDir,
    format: 'esm',
    target: 'node20',
    outExtension: () => ({ js: '.mjs' }),
    external: [/^@nestjs\//, 'reflect-metadata', 'rxjs', 'class-validator'],
    tsconfig: join(root, 'tsconfig.base.json'),
    config: false,
    silent: true,
  });
  const { default: installed } = await import(join(root, folder, 'node_modules/@nestjs/core/package.json'));
  return { version: installed.version, ...(await import(join(outDir, 'nest.mjs'))) };
}

export const majors = [await nestIn('packages/nestjs'), await nestIn('integration-tests')];
