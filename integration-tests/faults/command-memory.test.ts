import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { ConnectionFactory, queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { launchArtemis, launchRabbitMq } from '../src/launchers';

const COUNT = 100_000;
const MIB = 1024 * 1024;
const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Runs the command in a heap of that size, and gives how much it printed and the end of that. */
async function command(url: string, heapMb: number, ...args: string[]) {
  const child = spawn(process.execPath, [`--max-old-space-size=${heapMb}`, cli, ...args], { env: { AMQP_URL: url } });
  let [bytes, end] = [0, ''];
  child.stdout.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    end = (end + chunk.subarray(-200).toString()).slice(-200);
  });
  const [complaint, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect([status, complaint], args.join(' ')).toEqual([0, '']);
  return { bytes, end };
}

describe.for([
  ['RabbitMQ', launchRabbitMq, { type: 'quorum' }],
  ['Artemis', launchArtemis, true],
] as const)('%s', ([, launch, declare]) => {
  test('the command needs no more memory for 100,000 messages, or for large ones', async () => {
    await using broker = await launch();
    const { url, admin } = broker;
    // Its default is 16 MiB.
    if ('rabbitmqctl' in admin) await admin.rabbitmqctl('eval', `persistent_term:put(max_message_size, ${64 * MIB}).`);
    await using context = await new ConnectionFactory({ url, maxMessageBytes: 64 * MIB }).createContext();
    const [orders, many, large, huge] = ['orders', 'many', 'large', 'huge'].map((name) => queue(name, { declare }));
    await context.send(orders, 'first');

    const properties = { deadLetterReason: 'attempts', deadLetterSource: orders.name };
    const padding = 'x'.repeat(400);
    const send = (n: number) =>
      context.send(
        many,
        { n, padding },
        { messageId: `ID:${n}`, properties: { ...properties, deadLetterError: `No order ${n}` } },
      );
    for (let from = 0; from < COUNT; from += 1000)
      await Promise.all(Array.from({ length: 1000 }, (_, n) => send(from + n)));
    const all = ['peek', many.name, '--max', String(COUNT)];
    expect((await command(url, 32, ...all, '--json')).bytes).toBeGreaterThan(COUNT * padding.length);
    expect((await command(url, 32, ...all)).bytes).toBeGreaterThan(COUNT * 80);
    await command(url, 32, 'replay', many.name, '--id', `ID:${COUNT - 1}`, '--body', '{"n": -1}');
    expect((await command(url, 32, 'purge', many.name, '--yes')).end).toContain(`Deleted ${COUNT - 1} messages`);

    for (let n = 0; n < 300; n++) await context.send(large, 'x'.repeat(MIB));
    expect((await command(url, 128, 'peek', large.name, '--json')).bytes).toBeGreaterThan(300 * MIB);

    const long = 'x'.repeat(60 * MIB);
    for (const body of [long, { long }, Buffer.from(long)]) {
      await context.send(huge, body, { messageId: 'ID:huge', properties });
      for (const form of [['--json'], ['--id', 'ID:huge']])
        expect((await command(url, 256, 'peek', huge.name, ...form)).bytes).toBeGreaterThan(60 * MIB);
      expect((await command(url, 256, 'replay', huge.name)).end).toContain('Replayed 1 message');
    }
  });
});
