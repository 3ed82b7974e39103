import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { LOOPBACK, listenOnLoopback } from '../../../packages/testing/src/wire/loopback-server';

export const HEADER_BYTES = 8;
const PROTOCOL_HEADER = Buffer.from('AMQP').readUInt32BE();

/** A proxy that gives the client what `rewrite` makes of each of the broker's frames. */
export async function rewriting({ port, url }: { port: number; url: string }, rewrite: (frame: Buffer) => Buffer) {
  const server = await listenOnLoopback({}, (client) => {
    const broker = connect({ host: LOOPBACK, port, noDelay: true }).on('error', () => {});
    let unread = Buffer.alloc(0);
    broker.on('data', (chunk: Buffer) => {
      const frames = [];
      for (unread = Buffer.concat([unread, chunk]); unread.length >= HEADER_BYTES; ) {
        const size = unread.readUInt32BE() === PROTOCOL_HEADER ? HEADER_BYTES : unread.readUInt32BE();
        if (size > unread.length) break;
        frames.push(rewrite(unread.subarray(0, size)));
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
