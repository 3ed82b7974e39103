import type { AcknowledgeMode, Consumer, Destination, Message } from 'rhea-jms';
import { expect } from 'vitest';
import {
  artemisTarget,
  classic,
  connect,
  errorsOf,
  memory,
  memoryClassic,
  memoryQuorum,
  present,
  quickly,
  quorum,
  statsOf,
  type Target,
} from '../../../src/kit';

/** One way for an application to read messages. */
export interface Reader {
  readonly name: string;
  readonly style: 'pool' | 'batch' | 'listener' | 'loop' | 'receive';
  readonly acknowledge: AcknowledgeMode;
}

const inModes = (style: Reader['style'], ...modes: AcknowledgeMode[]): Reader[] =>
  modes.map((acknowledge) => ({ name: `${style} (${acknowledge})`, style, acknowledge }));

export const pools = [...inModes('pool', 'auto', 'transacted'), ...inModes('batch', 'auto', 'transacted')];
export const listeners = inModes('listener', 'auto', 'dups-ok', 'individual', 'client', 'transacted');
export const loops = inModes('loop', 'auto', 'dups-ok', 'individual', 'client', 'transacted');
// In the other modes a message is acknowledged as receive() returns it, so it cannot fail.
export const receives = inModes('receive', 'individual', 'client', 'transacted');
export const [pool, , batch] = pools;
export const [listener] = listeners;

/** Those whose code the client calls, and so can catch, time out and abort. */
export const callbacks = [...pools, ...listeners];
export const everyReader = [...callbacks, ...loops, ...receives];
/** Those in which a message has `retry()`, `release()` and `reject()`. */
export const decliners = [pool, batch, listener, ...everyReader.filter((each) => each.acknowledge === 'individual')];

const inMemory = [memory, memoryClassic, memoryQuorum];
const real = present(quorum, artemisTarget, classic);
export const brokers = [...inMemory, ...real];

/**
 * The pairs of a broker and a reader that a test runs on. `npm run test:every-pair` has all. Otherwise each broker gets
 * the first reader, and each other reader goes to one in-memory broker and one real one.
 */
export function pairs(readers: Reader[], targets: Target[] = brokers) {
  return readers.flatMap((reader, turn) => {
    const able = targets.filter(({ family }) => reader.acknowledge !== 'transacted' || family !== 'rabbitmq');
    const dealt = [inMemory, real].map((kind) => able.filter((target) => kind.includes(target)));
    const chosen =
      turn === 0 || process.env.RHEA_JMS_EVERY_PAIR ? able : dealt.flatMap((some) => some[turn % some.length] ?? []);
    return chosen.map((target) => [`${target.name}, ${reader.name}`, target, reader] as const);
  });
}

/**
 * `context` has a listener's `session` and `signal`, the `message`, `connection` and `stats`, and `run`. That is 1 the first
 * time that this reader is given message `n`, and is counted without the client's help.
 */
type Work = (n: number, context) => unknown;

/**
 * Reads on a started connection of its own, and records what happens. When `work` returns, the message is acknowledged or
 * committed. When it throws, the message fails as it would in that style: by the throw, by a loop that ends early, or by
 * `retry()`, `recover()` or `rollback()` after a receive.
 */
export async function read(target: { url: string }, reader: Reader, source: Destination, given = {}, work?: Work) {
  const { style, acknowledge } = reader;
  const { factory, ...options } = { redelivery: quickly, ...given };
  const connection = await connect(target, { closeTimeoutMs: 5000, ...factory });
  const errors = errorsOf(connection);
  const begun: number[] = [];
  const handled: number[] = [];
  const events: string[] = [];
  const isPool = style === 'pool' || style === 'batch';
  const stats = () => (isPool ? connection.stats().pools[0] : statsOf(connection));

  async function handle(messages: Message[], context) {
    for (const message of messages) {
      const { n } = message.body;
      begun.push(n);
      await work?.(n, { ...context, message, connection, stats, run: begun.filter((each) => each === n).length });
    }
    const finished = messages.filter(({ declined }) => !declined);
    if (context.signal?.aborted || finished.length === 0) return;
    if (!isPool && acknowledge === 'transacted') await context.session.commit();
    if (acknowledge === 'client' || acknowledge === 'individual') await finished[0].acknowledge();
    handled.push(...finished.map(({ body }) => body.n));
  }
  const onMessage = (message: Message, context) => handle([message], context);

  if (isPool) {
    const callback = style === 'pool' ? { onMessage } : { onBatch: handle, batch: { size: 4, waitMs: 5 } };
    const transacted = acknowledge === 'transacted';
    const created = await connection.createListenerPool(source, { ...options, ...callback, transacted });
    for (const name of ['paused', 'resumed']) created.on(name, ({ reason }) => events.push(`${name}: ${reason}`));
  } else {
    const session = await connection.createSession({ acknowledge });
    const { subscription, ...consumerOptions } = options;
    const consumer = await (subscription
      ? session.createSharedDurableConsumer(source, subscription.name, consumerOptions)
      : session.createConsumer(source, consumerOptions));
    const each = (message: Message) => onMessage(message, { session });
    const giveBack = (message: Message) =>
      acknowledge === 'individual'
        ? message.retry()
        : acknowledge === 'client'
          ? session.recover()
          : session.rollback();
    const report = (error) => errors.push(error);
    if (style === 'listener') consumer.setMessageListener(onMessage);
    else if (style === 'loop') loopOver(consumer, each).catch(report);
    else receiveFrom(consumer, (message) => each(message).catch(() => giveBack(message))).catch(report);
  }
  await connection.start();

  return {
    connection,
    begun,
    handled,
    events,
    errors,
    stats,
    reported: (code: string) => errors.filter((error) => error.code === code),
    runsOf: (n: number) => begun.filter((each) => each === n).length,
    untilHandled: (count: number) => expect.poll(() => new Set(handled).size).toBe(count),
    untilStats: (expected: object) => expect.poll(stats).toMatchObject(expected),
  };
}

/** Begins a new loop whenever a failure has ended the last one early. */
async function loopOver(consumer: Consumer, each: (message: Message) => Promise<void>) {
  for (let failed = true; failed; ) {
    failed = false;
    for await (const message of consumer.messages()) {
      try {
        await each(message);
      } catch {
        failed = true;
        break;
      }
    }
  }
}

async function receiveFrom(consumer: Consumer, each: (message: Message) => Promise<void>) {
  for (let message = await consumer.receive(); message; message = await consumer.receive()) await each(message);
}
