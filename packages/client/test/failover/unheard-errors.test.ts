import { queue } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { bounce, proxyTo, watch } from './watched';

const broker = await startTestBroker();
afterAll(() => broker.close());

const throwing = (thrown) => () => {
  throw thrown;
};

function warnings() {
  const heard = [];
  const hear = (warning) => heard.push(warning);
  process.on('warning', hear);
  onTestFinished(() => void process.off('warning', hear));
  return heard;
}

/** Has a pool's listener fail on three messages. */
async function failThrice({ connection }, name, thrown, onFailure?) {
  const options = { redelivery: { maxAttempts: 1 }, deadLetter: queue(`${name}.dead`), onMessage: throwing(thrown) };
  const pool = await connection.createListenerPool(queue(name), options);
  if (onFailure) pool.on('failure', onFailure);
  const session = await connection.createSession();
  for (const body of 'abc') await session.send(queue(name), body);
  await connection.start();
  await expect.poll(() => pool.stats().deadLettered).toBe(3);
}

async function unheard(url = broker.url, options?) {
  const client = await watch(url, options);
  client.connection.setExceptionListener(null);
  return client;
}

test('an error that nobody listens for gives a warning, once for each code on a connection', async () => {
  const heard = warnings();
  const proxy = await proxyTo(broker);
  const first = await unheard(proxy.url, { reconnect: false });
  const thrown = new RangeError('no such customer');
  await failThrice(first, 'first', thrown);
  await failThrice(await unheard(), 'second', thrown);
  proxy.cut();
  await expect
    .poll(() => heard.map(({ code }) => code))
    .toEqual(['RHEA_JMS_LISTENER_FAILED', 'RHEA_JMS_LISTENER_FAILED', 'RHEA_JMS_CONNECTION']);
  expect(heard[0].message).toMatch(/queue "first".*RangeError: no such customer/);
  expect(heard[0].detail).toContain('setExceptionListener');
  expect(heard[0].cause.cause).toBe(thrown);
});

test('an error that is listened for, and an outage that is mended, give none', async () => {
  const heard = warnings();
  const client = await watch(broker.url);
  await failThrice(client, 'heard', new Error('no'));
  await failThrice(await unheard(), 'handled', new Error('no'), () => {});
  const proxy = await proxyTo(broker);
  await bounce(proxy, await unheard(proxy.url));
  expect([client.exceptions.length, heard]).toEqual([3, []]);
});

test.each([
  ['line breaks and escapes', new Error('a\n\u001b[2Jb'), '"Error: a\\n\\u001b[2Jb"'],
  ['a URL', new Error('no', { cause: new Error('https://a:hunter2@bank/?k=hunter2') }), 'no; caused by: https://bank/'],
  ['an object with a secret', { password: 'hunter2' }, 'an object'],
  ['an error that cannot be read', Object.defineProperty(new Error(), 'message', { get: throwing(1) }), 'be shown'],
])('a warning is safe to print when a listener throws %s', async (name, thrown, shown) => {
  const heard = warnings();
  await failThrice(await unheard(), name, thrown);
  expect(heard).toHaveLength(1);
  expect(heard[0].message).toContain(shown);
  expect(heard[0].message).not.toContain('hunter2');
});

test("a dead letter has the causes of its listener's error, and no secret of a URL", async () => {
  const { connection } = await watch(broker.url);
  const cause = Object.assign(new Error('no route to https://a:hunter2@bank/pay?k=hunter2'), { code: 'EHOSTUNREACH' });
  const onMessage = throwing(new TypeError('fetch failed', { cause }));
  await connection.createListenerPool(queue('pay'), {
    redelivery: { maxAttempts: 1 },
    deadLetter: queue('pay.dead'),
    onMessage,
  });
  await (await connection.createSession()).send(queue('pay'), 'a');
  await connection.start();
  await expect
    .poll(() => broker.messages('pay.dead')[0]?.deadLetter.error)
    .toBe('fetch failed; caused by: no route to https://bank/pay [EHOSTUNREACH]');
});

test('the health of a connection says why its password function fails, with no secret of a URL', async () => {
  const proxy = await proxyTo(broker);
  const answers = ['any'];
  const password = () => answers.pop() ?? throwing(new Error('https://vault/token?key=hunter2 gave 503'))();
  const { connection } = await watch(proxy.url, { username: 'app', password });
  proxy.cut();
  await expect.poll(() => connection.health().reasons.join()).toContain('https://vault/token gave 503');
  expect(JSON.stringify([connection.health(), connection.stats()])).not.toContain('hunter2');
});

test('an event handler that throws or rejects is reported to the exception listener', async () => {
  const proxy = await proxyTo(broker);
  const client = await watch(proxy.url);
  const cause = new Error('the handler is broken');
  client.connection.on('restored', () => Promise.reject(cause));
  await bounce(proxy, client);
  await failThrice(client, 'handlers', new Error('no'), throwing(cause));
  const from = (event) => ({ code: 'HANDLER_FAILED', cause, message: expect.stringContaining(event) });
  expect(client.exceptions).toMatchObject(['restored', 'failure', 'failure', 'failure'].map(from));
});

test('an exception listener that throws gives a warning, and still gets the next error', async () => {
  const heard = warnings();
  const client = await unheard();
  let calls = 0;
  client.connection.setExceptionListener(() => throwing(new Error(`call ${++calls}`))());
  await failThrice(client, 'broken', new Error('no'));
  expect(calls).toBe(3);
  expect(heard).toMatchObject([
    {
      code: 'RHEA_JMS_HANDLER_FAILED',
      message: expect.stringMatching(/exception listener.*call 1/),
      detail: expect.stringContaining('LISTENER_FAILED'),
    },
  ]);
});
