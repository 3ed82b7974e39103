import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { queue, topic } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, test } from 'vitest';
import { run } from '../../../packages/admin/src/cli/run';
import { connect, eachBroker, memory, open, startPool, uniqueName } from '../../src/kit';
import { deathOf, withDeadLetters } from './dead-letters';

async function command({ url }, args, { input = '', isTTY = false, signal = new AbortController().signal } = {}) {
  const [stdout, stderr] = [new PassThrough(), Object.assign(new PassThrough(), { isTTY })];
  const stdin = Object.assign(Readable.from([Buffer.from(input)]), { isTTY });
  const printed = Promise.all([text(stdout), text(stderr)]);
  const status = await run(args, { stdin, stdout, stderr, env: { AMQP_URL: url }, signal });
  for (const stream of [stdout, stderr]) stream.end();
  const [out, err] = await printed;
  return { status, out, err };
}

describe.each(eachBroker)('$name', (target) => {
  test('send, info, peek, replay and purge, with --json', async () => {
    const { dead, orders } = await withDeadLetters(target, 3);
    const json = async (args, options) => {
      const { status, out, err } = await command(target, [...args, '--json'], options);
      expect([status, err]).toEqual([0, '']);
      return JSON.parse(out);
    };
    const { messageId } = await json(['send', orders.name, '{"id": 7}']);
    for (const input of ['héllo\n', [0xff, 0]]) await json(['send', orders.name], { input });
    expect(await json(['replay', dead.name, '--selector', 'n = 1'])).toEqual({ replayed: 1 });
    expect(await json(['peek', orders.name])).toMatchObject([
      { messageId, kind: 'json', body: { id: 7 } },
      { kind: 'text', body: 'héllo\n' },
      { kind: 'bytes', body: '/wA=' },
      { body: { n: 1 } },
    ]);
    expect(await json(['peek', dead.name, '--max=1'])).toMatchObject([{ deadLetter: { error: 'no such customer' } }]);
    expect(await json(['purge', dead.name, '--yes'])).toEqual({ purged: 2 });
    expect(await json(['info', dead.name])).toEqual({ depth: 0, waiting: 0, consumers: 0 });
  });

  test("a pool's dead letter, after its retry, is shown and then replayed to its subscription alone", async () => {
    const { dead, admin } = await withDeadLetters(target, 0);
    const [prices, connection] = [topic(uniqueName('t')), await connect(target, { clientId: uniqueName() })];
    const seen = { audit: [], billing: [] };
    for (const [name, counts] of Object.entries(seen)) {
      await connection.createListenerPool(prices, {
        subscription: { name, durable: true },
        redelivery: { delaysMs: [0] },
        deadLetter: dead,
        onMessage({ messageId, deliveryCount }) {
          if (counts.push([messageId, deliveryCount]) <= 2 && name === 'audit') throw new Error('no database');
        },
      });
    }
    connection.setExceptionListener(() => {});
    await connection.start();
    await (await connection.createSession()).send(prices, 'text', { messageId: 'ID:7' });
    await expect.poll(async () => (await admin.info(dead)).depth).toBe(1);

    expect((await command(target, ['peek', dead.name])).out).toMatch(/ \(audit\) +2 +no database +ID:7 +text\n/);
    expect(await command(target, ['replay', dead.name])).toMatchObject({ status: 0 });
    await expect.poll(() => seen).toEqual({ audit: [1, 2, 1].map((count) => ['ID:7', count]), billing: [['ID:7', 1]] });
  });

  test('send and peek round no large number in JSON', async () => {
    const { orders } = await withDeadLetters(target, 0);
    await command(target, ['send', orders.name], { input: '\ufeff{\r\n  "id": 9007199254740993\r\n}\r\n' });
    expect((await command(target, ['peek', orders.name])).out).toContain('{"id": 9007199254740993}');
    const { out } = await command(target, ['peek', orders.name, '--json']);
    expect(out).toContain('"kind":"json","body":{"id": 9007199254740993},');
    expect(JSON.parse(out)).toMatchObject([{ contentType: 'application/json' }]);
  });
});

describe.each(eachBroker)('$name', (target) => {
  test('a send to a missing queue has the exit code for that, and makes none', async () => {
    const name = uniqueName();
    for (const args of [
      ['send', name, 'text'],
      ['info', name],
    ])
      expect(await command(target, args)).toMatchObject({ status: 4 });
  });

  test('unsubscribe shows the backlog, and takes only yes for an answer', async () => {
    const [news, name, session] = [topic(uniqueName('t')), uniqueName(), await open(target)];
    await (await session.createSharedDurableConsumer(news, name)).close();
    for (const body of ['a', 'b']) await session.send(news, body);
    const unsubscribe = (options) => command(target, ['unsubscribe', name], options);
    expect(await unsubscribe()).toMatchObject({ status: 2, err: expect.stringContaining('--yes') });
    const question = `Delete the subscription ${name} (2 messages, 0 waiting, 0 consumers)? [y/N]`;
    await expect.poll(async () => (await unsubscribe({ input: 'n\n', isTTY: true })).err).toContain(question);
    expect(await unsubscribe({ input: 'y\n', isTTY: true })).toMatchObject({ status: 0 });
    expect(await unsubscribe({ input: 'y\n', isTTY: true })).toMatchObject({ status: 4 });
  });
});

test('peek --id shows one message whole, and replay --body mends it', async () => {
  const { dead, orders, admin } = await withDeadLetters(memory, 1);
  const deadLetterError = `Cannot bill: ${'long '.repeat(60)}the cause`;
  const properties = { region: 'eu', ...deathOf(orders, 0), deadLetterError };
  await (await open(memory)).send(dead, 'line 1\nline 2\x1b', { messageId: 'ID:7', correlationId: 'c', properties });
  const { out } = await command(memory, ['peek', dead.name, '--id', 'ID:7']);
  expect(out).toMatch(/^Headers\n {2}messageId +ID:7\n {2}correlationId +c\n/);
  for (const part of ['Properties\n  region  eu\n', deadLetterError, 'Body (text)\nline 1\nline 2\\u001b\n'])
    expect(out).toContain(part);
  const mend = () => command(memory, ['replay', dead.name, '--id', 'ID:7', '--body', '-'], { input: 'mended' });
  expect([(await mend()).status, (await mend()).status]).toEqual([0, 4]);
  expect(await admin.peek(orders)).toMatchObject([{ messageId: 'ID:7', body: 'mended' }]);
});

test('peek --json gives a body that is printed in pieces back unchanged', async () => {
  const [session, big] = [await open(memory), memory.queue()];
  const long = `"${'😀\n'.repeat(60_000)}`;
  for (const body of [long, { long }, Buffer.from(long)]) await session.send(big, body);
  const bodies = JSON.parse((await command(memory, ['peek', big.name, '--json'])).out).map(({ body }) => body);
  expect(bodies).toEqual([long, { long }, Buffer.from(long).toString('base64')]);
});

test('info --watch prints a line of JSON for each sample, and redraws a table on a terminal', async () => {
  const [session, orders, other] = [await open(memory), memory.queue(), memory.queue()];
  for (const to of [orders, queue(`${orders.name}.dead`), other]) await session.send(to, 'a');
  await session.send(orders, 'later', { deliveryDelayMs: 600_000 });
  const stop = new AbortController();
  const watchers = [false, true].map((isTTY) => {
    const [stdout, printed] = [Object.assign(new PassThrough(), { isTTY, columns: 200 }), []];
    stdout.on('data', (chunk) => printed.push(String(chunk)));
    const terminal = { stdout, stderr: stdout, env: { AMQP_URL: memory.url }, signal: stop.signal };
    return { printed, status: run(['info', orders.name, other.name, '--watch'], terminal) };
  });
  const [piped, drawn] = watchers.map(({ printed }) => printed);
  await expect.poll(() => Math.min(piped.length, drawn.length)).toBeGreaterThan(0);
  await session.send(orders, 'b');
  await expect.poll(() => JSON.parse(piped.at(-1)).queues[0].perSecond).toBeGreaterThan(0);
  await expect.poll(() => drawn.at(-1)).toMatch(/ 2 +1 +0 +1 +\+[\d.]+\/s +▁+█/);
  stop.abort();
  expect(await Promise.all(watchers.map(({ status }) => status))).toEqual([0, 0]);
  expect(JSON.parse(piped[0]).queues).toMatchObject([
    { queue: orders.name, depth: 1, waiting: 1, consumers: 0, deadLetters: 1, perSecond: null },
    { queue: other.name, depth: 1, waiting: 0 },
  ]);
  expect(drawn.at(-1).startsWith('\x1b[3FQUEUE')).toBe(true);
});

test('peek is a table above a count by error', async () => {
  const [session, dead] = [await open(memory), memory.queue()];
  for (const n of [1, 2, 3])
    await session.send(dead, { n }, { messageId: `ID:${n}`, properties: deathOf({ name: 'orders' }, n) });
  expect((await command(memory, ['peek', dead.name])).out).toBe(`\
TIME                  SOURCE  ATTEMPTS  ERROR             ID    BODY
2030-01-02T03:04:05Z  orders  3         timeout           ID:1  {"n":1}
2030-01-02T03:04:05Z  orders  3         no such customer  ID:2  {"n":2}
2030-01-02T03:04:05Z  orders  3         timeout           ID:3  {"n":3}

3 dead letters, by error:
  2  timeout
  1  no such customer
`);
});

test("a message's text cannot steer the terminal", async () => {
  const [session, dead] = [await open(memory), memory.queue()];
  const odd = '\x1b[2J\r\n\x9b\u202e';
  const deadLetterError = `${odd} postgres://app:hunter2@db`;
  const properties = { ...deathOf({ name: odd }, 0), deadLetterError, deadLetterTime: 2n ** 62n };
  await session.send(dead, odd, { messageId: `ID:${odd}`, properties });
  const [table, json] = [
    await command(memory, ['peek', dead.name]),
    await command(memory, ['peek', dead.name, '--json']),
  ];
  for (const { out } of [table, json]) expect(out).toMatch(/^[ -~…\n]+$/);
  expect(table.out).toContain('\\u001b[2J\\r\\n\\u009b\\u202e postgres://db');
  expect(JSON.parse(json.out)[0].body).toBe(odd);
});

test('purge asks first, and takes only yes for an answer', async () => {
  const { dead } = await withDeadLetters(memory, 2);
  const purge = (options) => command(memory, ['purge', dead.name], options);
  expect(await purge({ input: 'y\n' })).toMatchObject({ status: 2, err: expect.stringContaining('--yes') });
  for (const input of ['', '\n', 'no\n']) expect((await purge({ input, isTTY: true })).status).toBe(1);
  expect(await purge({ input: 'Y\n', isTTY: true })).toMatchObject({
    status: 0,
    err: expect.stringContaining(`Delete the 2 messages in ${dead.name}? [y/N]`),
    out: `Deleted 2 messages from ${dead.name}.\n`,
  });
});

test('purge says what it has not reached', async () => {
  const [orders, session] = [memory.queue(), await open(memory)];
  await session.createConsumer(orders);
  expect((await command(memory, ['purge', orders.name, '--yes'])).out).toContain('its consumers hold are not deleted');
});

test.for(eachBroker)("a subscription's name leads to that of its queue on $name", async (target) => {
  const name = uniqueName();
  await startPool(target, topic(uniqueName()), { subscription: { name, durable: true } });
  const [, own] = /has the queue "(.*)"/.exec((await command(target, ['info', name])).err);
  expect((await command(target, ['info', own])).out).toContain('1 consumer');
});

test('replay shows its progress only on a terminal', async () => {
  const { dead } = await withDeadLetters(memory, 4);
  expect((await command(memory, ['replay', dead.name, '--max', '1'])).err).toBe('');
  expect((await command(memory, ['replay', dead.name], { isTTY: true })).err).toContain('Replayed 3 of 3');
});

test('pause prints each answer', async () => {
  await startPool(memory, memory.queue(), { name: 'billing', remoteControl: true });
  expect((await command(memory, ['pause', 'billing', '--replicas', '1'])).out).toMatch(
    /^POOL +HOST +PID +STATE +RUNNING +FAILURES +HOLDS\nbilling +\S+ +\d+ +paused +0 +0 +paused\n$/,
  );
  expect((await command(memory, ['resume', 'billing', '--replicas', '1'])).out).toMatch(/ running +0 +0/);
});

test('each failure is one line with its exit code, and no password', async () => {
  await using broker = await startTestBroker({ users: { app: 'right' } });
  const wrong = `amqp://app:hunter2@127.0.0.1:${broker.port}`;
  const { orders } = await withDeadLetters(memory, 0);
  await command(memory, ['send', orders.name, 'no dead letter']);
  const cases = [
    [1, ['replay', orders.name], 'does not say where it came from'],
    [2, [], 'A command is missing'],
    [2, [wrong], 'Unknown command'],
    [2, ['peek'], 'rhea-jms peek <queue>'],
    [2, ['peek', 'q', '--limit', '3'], "Unknown option '--limit'"],
    [2, ['peek', 'q', '--max', 'ten'], '--max must be a whole number'],
    [2, ['peek', 'q', '--max', wrong], '--max must be a whole number'],
    [2, ['peek', 'q', '--selector', 'n >'], 'selector'],
    [2, ['purge', 'q', '--selector', '', '--yes'], '--selector is empty'],
    [2, ['purge', 'q', '--to', 'r'], 'purge takes no --to'],
    [2, ['info', 'q', '--url', ''], 'AMQP_URL'],
    [2, ['info', 'q', '--url', wrong.replace('amqp', 'http')], 'http'],
    [3, ['info', 'q', '--url', wrong], 'login'],
    [4, ['info', 'nowhere'], 'There is no queue "nowhere"'],
    [4, ['pause', 'nobody'], 'No pool named "nobody" answered'],
    [130, ['info', 'q'], 'Interrupted', { signal: AbortSignal.abort() }],
  ];
  for (const [status, args, says, options] of cases) {
    const result = await command(memory, args, options);
    expect(result, args.join(' ')).toEqual({ status, out: '', err: expect.stringMatching(/^rhea-jms: .+\n$/) });
    expect(result.err).toContain(says);
    expect(result.err).not.toContain('hunter2');
  }
});

test('--help and --version need no broker', async () => {
  expect(await command({}, ['replay', '--help'])).toMatchObject({
    status: 0,
    out: expect.stringContaining('Examples:'),
  });
  expect((await command({}, ['--version'])).out).toMatch(/^\d+\.\d+\.\d+/);
});
