import {
  type AcknowledgeMode,
  ConnectionFactory,
  type ConnectionFactoryOptions,
  type Consumer,
  type ConsumerOptions,
  type Destination,
  type Message,
  type Queue,
  type Session,
} from 'rhea-jms';
import { expect } from 'vitest';
import { connect, errorsOf, statsOf } from './connections';
import { numbersOf } from './numbers';
import type { Target } from './targets';
import { PATIENCE_MS } from './waiting';

const END = 'the end';

/** For a test that needs messages to lie in the buffer. */
export const eagerly = { prefetch: 100 };

export interface Reading extends ConsumerOptions {
  readonly acknowledge?: AcknowledgeMode;
  readonly factory?: Partial<ConnectionFactoryOptions>;
}

/** A consumer on a connection of its own, which is not started. */
export async function reader(broker: { url: string }, destination: Destination, reading: Reading = {}) {
  const { acknowledge, factory, ...options } = reading;
  const connection = await connect(broker, factory);
  const errors = errorsOf(connection);
  const session = await connection.createSession({ acknowledge });
  const consumer = await session.createConsumer(destination, options);
  return { connection, session, consumer, errors, stats: () => statsOf(connection) };
}

export async function startedReader(broker: { url: string }, destination: Destination, reading?: Reading) {
  const opened = await reader(broker, destination, reading);
  await opened.connection.start();
  return opened;
}

/** Sets a listener, and gives the list of what it has been called with. */
export function listen(consumer: Consumer, then?: (message: Message) => unknown): Message[] {
  const seen: Message[] = [];
  consumer.setMessageListener((message) => {
    seen.push(message);
    return then?.(message);
  });
  return seen;
}

/** A listener's way to fail. */
export function fail(): never {
  throw new Error('The database is down.');
}

export async function next<Body>(consumer: Consumer<Body>): Promise<Message<Body>> {
  const message = await consumer.receive({ timeoutMs: PATIENCE_MS });
  if (message === null) throw new Error(`No message came in ${PATIENCE_MS} ms`);
  return message;
}

export async function take<Body>(consumer: Consumer<Body>, count: number): Promise<Message<Body>[]> {
  const taken: Message<Body>[] = [];
  while (taken.length < count) {
    const message = await consumer.receive({ timeoutMs: PATIENCE_MS });
    if (message === null) throw new Error(`Only ${taken.length} of ${count} messages came: ${numbersOf(taken)}`);
    taken.push(message);
  }
  return taken;
}

export async function takeBodies<Body>(consumer: Consumer<Body>, count: number): Promise<Body[]> {
  return (await take(consumer, count)).map(({ body }) => body);
}

/** Takes all that a queue holds, which must be `count` messages: a sentinel sent behind them comes next. */
export async function remainder(target: Target, source: Queue, count: number): Promise<Message[]> {
  const { connection, session, consumer } = await startedReader(target, source);
  const messages = await take(consumer, count);
  await session.send(source, { n: -1 });
  expect(numbersOf(await take(consumer, 1))).toEqual([-1]);
  await connection.close();
  return messages;
}

/** All that a consumer gets ahead of a marker that is sent now, which shows without a wait what it does not get. */
export async function upToMarker(sender: Session, destination: Destination, consumer: Consumer): Promise<Message[]> {
  await sender.send(destination, END);
  const messages: Message[] = [];
  for (let message = await next(consumer); message.body !== END; message = await next(consumer)) messages.push(message);
  return messages;
}

export async function bodiesUpToMarker(sender: Session, destination: Destination, consumer: Consumer) {
  return (await upToMarker(sender, destination, consumer)).map(({ body }) => body);
}

/** Empties a queue from a connection of its own, and gives what was in it. */
export async function emptyOut(target: { url: string }, destination: Destination): Promise<Message[]> {
  await using context = await new ConnectionFactory({ url: target.url }).createContext();
  return await upToMarker(context, destination, await context.createConsumer(destination));
}

export async function bodiesIn(target: { url: string }, destination: Destination): Promise<unknown[]> {
  return (await emptyOut(target, destination)).map(({ body }) => body);
}

export async function listed<Body>(messages: AsyncIterable<Message<Body>>): Promise<Body[]> {
  const bodies: Body[] = [];
  for await (const { body } of messages) bodies.push(body);
  return bodies;
}
