import { startTestBroker } from 'rhea-jms/testing';
import { expect, onTestFinished, test } from 'vitest';
import { artemisTarget, bundleExamples, classic, fill, memory, present, uniqueName } from '../../src/kit';
import { demoTable, root, run } from '../package/outside';

const bundled = bundleExamples(['demo.mjs']);
const demo = (env, name = uniqueName('demo')) => run(root, [process.execPath, bundled('demo.mjs'), name], env);

test.each(present(memory, classic, artemisTarget))('the started consumer gets everything on $name', async (target) => {
  const name = uniqueName('demo');
  const { status, stdout } = await demo({ AMQP_URL: target.url }, name);
  expect(stdout).toContain(demoTable);
  expect(status).toBe(0);
  await expect.poll(() => target.admin.depth(name)).toBe(0);
});

test('it clears what an interrupted run left in its queue', async () => {
  const leftOver = memory.queue('demo');
  await fill(memory, leftOver, 5);
  expect(await demo({ AMQP_URL: memory.url }, leftOver.name)).toMatchObject({ status: 0 });
  expect(await memory.admin.depth(leftOver.name)).toBe(0);
});

test('a refused login is one line, without the password', async () => {
  const broker = await startTestBroker({ users: { ann: 'right' } });
  onTestFinished(() => broker.close());
  const { status, stdout, stderr } = await demo({ AMQP_URL: `amqp://ann:hunter2@127.0.0.1:${broker.port}` });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^SecurityError: .*\n$/);
  expect(stdout + stderr).not.toContain('hunter2');
});

test('DEBUG=* traces to standard error, and shows no password in any form', async () => {
  const broker = await startTestBroker({ users: { ann: 'hunter2' } });
  onTestFinished(() => broker.close());
  const { stdout, stderr } = await demo({ AMQP_URL: `amqp://ann:hunter2@127.0.0.1:${broker.port}`, DEBUG: '*' });
  expect(stdout).toContain(demoTable);
  expect(stderr).toMatch(/rhea-jms:frames .* attach\(/);
  const password = Buffer.from('hunter2');
  for (const form of [password.toString(), password.toString('hex'), password.join(',')])
    expect(stderr.includes(form), form).toBe(false);
});
