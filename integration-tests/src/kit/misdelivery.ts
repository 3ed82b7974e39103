import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { decodeValue } from '../../../packages/client/src/codec/value';
import { LOOPBACK, listenOnLoopback } from '../../../packages/testing/src/wire/loopback-server';

const HEADER_BYTES = 8;
const PROTOCOL_HEADER = Buffer.from('AMQP').readUInt32BE();

/** What Artemis has been seen to do to a delivery, given that of the message before it. */
const misdeliveries = {
  emptied: () => Buffer.alloc(0),
  merged: (payload: Buffer, previous: Buffer) => Buffer.concat([previous, payload]),
  dropped: () => undefined,
};

export type Misdelivery = keyof typeof misdeliveries;

/** A proxy that spoils the next delivery of each message `{ n }` in `plan`. The real race is too rare for a quick test. */
export async function misdelivering({ port, url }: { port: number; url: string }, plan: Map<number, Misdelivery>) {
  let previous: Buffer | undefined;
  function spoiled(frame: Buffer): Buffer {
    const n = Number(/\{"n":(\d+)\}/.exec(frame.toString('latin1'))?.[1]);
    if (Number.isNaN(n)) return frame;
    const { end } = decodeValue(frame, HEADER_BYTES);
    const [how, original] = [plan.get(n), frame.subarray(end)];
    const payload = how ? misdeliveries[how](original, previous ?? original) : original;
    plan.delete(n);
    previous = original;
    if (payload === undefined) return Buffer.alloc(0);
    const result = Buffer.concat([frame.subarray(0, end), payload]);
    result.writeUInt32BE(result.length);
    return result;
  }
  const server = await listenOnLoopback({}, (client) => {
    const broker = connect({ host: LOOPBACK, port, noDelay: true }).on('error', () => {});
    let unread = Buffer.alloc(0);
    broker.on('data', (chunk: Buffer) => {
      const frames = [];
      for (unread = Buffer.concat([unread, chunk]); unread.length >= HEADER_BYTES; ) {
        const size = unread.readUInt32BE() === PROTOCOL_HEADER ? HEADER_BYTES : unread.readUInt32BE();
        if (size > unread.length) break;
        frames.push(spoiled(unread.subarray(0, size)));
        unread = unread.subarray(size);
      }
      client.write(Buffer.concat(frames));
    });
    client.on('close', () => broker.destroy()).pipe(broker);
    broker.on('close', () => client.end());
  });
  onTestFinished(() => server.close());
  return { port: server.port, url: url.replace(`:${port}`, `:${server.port}`) };
}
