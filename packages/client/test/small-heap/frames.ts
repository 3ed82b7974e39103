import { connect } from 'node:net';
import { LOOPBACK, listenOnLoopback } from '@rhea-jms/testing/wire/loopback-server';
import { ConnectionFactory, JmsError, queue } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { randomFrom } from '../../../testing/test/numbers';
import { mutate } from '../codec/mutate';

const CLIENTS = 16;
/** Short, since a damaged frame often leaves a call with no answer. */
const TIMEOUT_MS = 200;
const HANG_MS = 60_000;
/** About as many as a broker sends in one conversation. */
const FRAMES = 40;
const FRAME_HEADER_BYTES = 8;

/** The length of the protocol header or frame that `bytes` begin with, once all of it is there. */
function wholeLength(bytes) {
  if (bytes.length < FRAME_HEADER_BYTES) return undefined;
  const length = bytes.toString('latin1', 0, 4) === 'AMQP' ? FRAME_HEADER_BYTES : bytes.readUInt32BE();
  return length <= bytes.length ? length : undefined;
}

/** Most keep a true size, so that the damage reaches what is behind the frame splitter. */
function damage(frame, earlier, below) {
  const other = earlier[below(earlier.length)];
  if (below(8) === 0) return Buffer.concat([[other], [other, frame], []][below(3)]);
  const bytes = mutate(frame, other, below);
  if (bytes.length >= 4 && below(8) > 0) bytes.writeUInt32BE(bytes.length);
  return bytes;
}

/** Passes on what a broker says. From a random frame onwards, it damages one in three. */
function relay(client, port, below, onDamaged) {
  const broker = connect({ host: LOOPBACK, port, noDelay: true }).on('error', () => {});
  const frames = [];
  const soundFrames = below(FRAMES);
  let rest = Buffer.alloc(0);
  client.on('close', () => broker.destroy()).pipe(broker);
  broker.on('close', () => client.end());
  broker.on('data', (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    for (let length = wholeLength(rest); length !== undefined; length = wholeLength(rest)) {
      const frame = rest.subarray(0, length);
      rest = rest.subarray(length);
      const bytes = frames.push(frame) > soundFrames && below(3) === 0 ? damage(frame, frames, below) : frame;
      if (!bytes.equals(frame)) onDamaged(bytes);
      client.write(bytes);
    }
  });
}

/** Draws every kind of frame from the broker. A step that fails does not stop the next. */
async function converse(url, orders, failed) {
  const times = ['connect', 'send', 'drain', 'close'].map((wait) => [`${wait}TimeoutMs`, TIMEOUT_MS]);
  const reconnect = { initialDelayMs: 1, maxDelayMs: 1 };
  const connection = await new ConnectionFactory({ url, reconnect, ...Object.fromEntries(times) }).createConnection();
  connection.on('interrupted', failed).setExceptionListener(failed);
  const exchange = async (acknowledge) => {
    const session = await connection.createSession({ acknowledge });
    const [producer, consumer] = await Promise.all([session.createProducer(orders), session.createConsumer(orders)]);
    await Promise.all([producer.send({ id: 7 }), producer.send('text', { properties: { region: 'EU' } })]);
    if (acknowledge === 'transacted') await session.commit();
    await connection.start();
    await consumer.receive({ timeoutMs: TIMEOUT_MS });
    await connection.stop();
    await consumer.close();
    await (await session.createTemporaryQueue()).delete();
    await session.close();
  };
  await Promise.all(['auto', 'transacted'].map((acknowledge) => exchange(acknowledge).catch(failed)));
  await connection.close();
}

/** An error of the runtime behind a typed one is a case that the client failed to foresee. */
function isForeseen(error) {
  if (!(error instanceof JmsError)) return false;
  for (let cause = error.cause; cause; cause = cause.cause) {
    if (cause instanceof TypeError || cause instanceof RangeError) return false;
  }
  return true;
}

/**
 * Clients hold whole conversations with a broker whose frames are damaged on the way. Every call ends, and every error
 * is typed. A mutation counts as refused if it gave a protocol error.
 */
export default async function mutateFrames(count) {
  await using broker = await startTestBroker();
  const outcomes = { accepted: 0, refused: 0 };
  let conversations = 0;

  async function client() {
    let below: (bound: number) => number;
    let damaged: Buffer[];
    const server = await listenOnLoopback({}, (socket) =>
      relay(socket, broker.port, below, (bytes) => damaged.push(bytes)),
    );
    while (outcomes.accepted + outcomes.refused < count) {
      const name = `conversation-${++conversations}`;
      below = randomFrom(Math.imul(conversations, 0x9e3779b1));
      damaged = [];
      const errors = [];
      const fail = (what, cause?) => {
        throw new Error(`${name} ${what}, after ${damaged.map((bytes) => bytes.toString('hex')).join(' ')}`, { cause });
      };
      const hang = setTimeout(fail, HANG_MS, 'hangs');
      const failed = (error) => void errors.push(error);
      await converse(server.url, queue(name), failed).catch(failed);
      clearTimeout(hang);
      for (const error of errors) if (!isForeseen(error)) fail('met an unforeseen error', error);
      broker.deleteQueue(name);
      const refused = Math.min(damaged.length, errors.filter(({ code }) => code === 'PROTOCOL_ERROR').length);
      outcomes.refused += refused;
      outcomes.accepted += damaged.length - refused;
    }
    await server.close();
  }

  await Promise.all(Array.from({ length: CLIENTS }, client));
  return { ...outcomes, conversations };
}
