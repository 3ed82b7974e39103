import { execFile } from 'node:child_process';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { memory, newSchema, postgresForFile, rabbitmq, startProgram, uniqueName } from '../../src/kit';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const postgres = await postgresForFile();

/** A copy of the example with the built package installed, among the packages of one major of Nest. */
async function installIn(folder) {
  const shop = await mkdtemp(join(root, folder, 'node_modules', '.nest-shop-'));
  await cp(join(root, 'examples/nest-shop'), shop, { recursive: true });
  for (const part of ['package.json', 'dist'])
    await cp(join(root, part), join(shop, 'node_modules/rhea-jms', part), { recursive: true });
  return shop;
}

describe.runIf(postgres)('the Nest shop', () => {
  const shops = {};
  beforeAll(async () => {
    Object.assign(shops, { 12: await installIn('packages/nestjs'), 11: await installIn('integration-tests') });
    const tsc = join(root, 'node_modules/typescript/bin/tsc');
    const { stdout } = await promisify(execFile)(process.execPath, [tsc, '-p', shops[12]]).catch((error) => error);
    const remove = () => Promise.all(Object.values(shops).map((shop) => rm(shop, { recursive: true })));
    if (stdout !== '') await remove().then(() => expect.fail(stdout));
    await cp(join(shops[12], 'dist'), join(shops[11], 'dist'), { recursive: true });
    return remove;
  });

  test('passes its own tests, on Nest 12', async () => {
    const env = { DATABASE_URL: (await newSchema(postgres)).url };
    const { lines, closed } = startProgram(['--test-reporter=tap', join(shops[12], 'dist/shop.test.js')], env);
    expect(await closed, lines.join('\n')).toEqual([0, null]);
    expect(lines).toContain('# pass 4');
  });

  test('finishes the event that it is billing before SIGTERM ends it, on Nest 11', async () => {
    const [{ url, pool }, broker, name] = [await newSchema(postgres), rabbitmq ?? memory, uniqueName()];
    const env = { DATABASE_URL: url, AMQP_URL: broker.url, QUEUE: name, PORT: '0', NO_COLOR: '1' };
    const { child, lines, closed } = startProgram([join(shops[11], 'dist/main.js')], env);
    await expect.poll(() => lines.join('\n'), { timeout: 50_000 }).toContain('Listening on');
    const base = /Listening on (\S+)/.exec(lines.join('\n'))[1];

    const lock = await pool.connect();
    try {
      await lock.query('begin; lock table invoices');
      const headers = { 'content-type': 'application/json' };
      await fetch(`${base}/orders`, { method: 'POST', headers, body: '{"cents":950}' });
      const blocked = "select from pg_locks where relation = 'invoices'::regclass and not granted";
      await expect.poll(async () => (await pool.query(blocked)).rowCount).toBe(1);
      child.kill('SIGTERM');
      await expect.poll(async () => (await fetch(`${base}/health/live`)).text()).toContain('is stopped');
    } finally {
      await lock.query('commit');
      lock.release();
    }
    await closed;
    expect((await pool.query('select cents from invoices')).rows).toEqual([{ cents: 950 }]);
    expect(await broker.admin.depth(name)).toBe(0);
    expect(lines.filter((line) => /WARN|ERROR|Warning/.test(line))).toEqual([]);
  });
});
