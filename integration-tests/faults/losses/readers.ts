// Each reader lives for a moment: it is made, reads while other calls overlap with it, and is closed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, Consumer, ListenerPoolOptions, Message, Session } from 'rhea-jms';
import type { Application } from './application';
import { tolerate } from './calls';
import { batchHandlerFor, handlerFor } from './settling';
import type { Order } from './setup';
import { Failure, LISTENER_TIMEOUT_MS, listens, type Reader } from './verbs';

type Action = () => Promise<unknown>;
type Handler = (message: Message<Order>, context?: { signal: AbortSignal }) => Promise<void>;

/** Begins one of the actions every so often, without waiting for the last, until `over`. */
export async function meddle({ below, pick }: Application, actions: Action[], maxGapMs: number, over: AbortSignal) {
  while (await sleep(below(maxGapMs), true, { signal: over }).catch(() => false)) void pick(actions)().catch(tolerate);
}

/** Half the time, the hold is lifted before it has taken effect. */
export async function holdBriefly({ below }: Application, hold: Action, lift: Action): Promise<void> {
  const holding = hold();
  await (below(2) === 0 ? holding : sleep(below(5)));
  await lift();
}

function holdAndResume(application: Application, reader: Pick<Consumer, 'pause' | 'resume'>): Action {
  const { calls } = application;
  const pause = () => {
    application.write('note', 'pause()');
    return calls.attempt('pause', (options) => reader.pause(options));
  };
  return () => holdBriefly(application, pause, () => calls.attempt('resume', () => reader.resume()));
}

/** Draws the rest of a reader's settings. */
function newReader(application: Application, mode: Reader['mode'], way: Reader['way']) {
  const { below, pick, orderOptions } = application;
  const timesOut = listens({ way }) && below(3) === 0;
  const prefetch = below(2) === 0 ? undefined : pick([0, 10, 100, 100, 1000]);
  const name = `${mode} ${way} ${application.readersMade++}`;
  const reader: Reader = { name, mode, way, timesOut, over: application.newLife() };
  const options = {
    ...orderOptions,
    prefetch,
    ...(timesOut && { listenerTimeoutMs: LISTENER_TIMEOUT_MS }),
  };
  application.count('readers', `${mode} ${way}`);
  application.write('note', `${name} opens, with prefetch ${prefetch ?? 'unset'}`);
  return { reader, options };
}

export async function readInPool(application: Application, connection: Connection): Promise<void> {
  const { calls, below, setup, orders, scratch, write } = application;
  const transacted = setup.effects !== undefined;
  const { reader, options: readerOptions } = newReader(application, transacted ? 'transacted' : 'auto', 'pool');
  const handle = handlerFor(application, reader);
  const onMessage: ListenerPoolOptions<Order>['onMessage'] = async (message, { session, signal }) => {
    if (below(200) === 0) await calls.attempt('send', () => session.send(scratch, 'forwarded'));
    await handle({ message, session, signal });
  };
  const listener =
    below(5) === 0 ? { batch: { size: 10, waitMs: 2 }, onBatch: batchHandlerFor(application, reader) } : { onMessage };
  const lanes = below(5) === 0 ? { maxSession: 1 } : {};
  const pool = await calls.make('createListenerPool', (options) =>
    connection.createListenerPool(orders, { ...options, ...readerOptions, ...lanes, ...listener, transacted }),
  );
  pool.on('paused', ({ reason }) => reason === 'failures' && application.event('breaker opened'));
  const resize = async () => pool.setMaxSession(1 + below(30));
  await meddle(application, [holdAndResume(application, pool), resize], 600, reader.over);
  const closeOptions = below(4) === 0 ? { timeoutMs: below(5) } : {};
  write('note', `${reader.name} closes ${JSON.stringify(closeOptions)}`);
  await calls.make('close pool', () => pool.close(closeOptions));
}

const ways = {
  async listener(_: Application, consumer: Consumer<Order>, handle: Handler) {
    consumer.setMessageListener(handle);
  },
  async receive({ calls, below }: Application, consumer: Consumer<Order>, handle: Handler, over: AbortSignal) {
    while (!over.aborted) {
      const timeoutMs = [0, 5, 100, undefined][below(4)];
      const message = await calls.attempt('receive', (options) => consumer.receive({ ...options, timeoutMs }));
      await (message ? handle(message) : sleep(1));
    }
  },
  async 'receive one'({ calls }: Application, consumer: Consumer<Order>, handle: Handler) {
    const message = await calls.make('receive', () => consumer.receive({ timeoutMs: 200 }));
    if (message) await handle(message);
  },
  async messages({ calls }: Application, consumer: Consumer<Order>, handle: Handler, over: AbortSignal) {
    const loop = async () => {
      for await (const message of consumer.messages({ signal: over })) await handle(message);
    };
    // A throw leaves the loop, which fails its message.
    while (await calls.make('messages', loop).catch((error) => error instanceof Failure || tolerate(error)));
  },
};

/** Links to the queue that is deleted, so that its end strikes a session that has other work. */
function scratchActions({ calls, scratch }: Application, session: Session, hasListeners: boolean): Action[] {
  return [
    () => calls.make('send', (options) => session.send(scratch, 'sent', options)),
    async () => {
      const producer = await calls.make('createProducer', (options) => session.createProducer(scratch, options));
      for (let left = 20; left > 0; left--) await calls.make('send', () => producer.send('produced'));
      await calls.make('close producer', () => producer.close());
    },
    async () => {
      const consumer = await calls.make('createConsumer', (options) => session.createConsumer(scratch, options));
      if (hasListeners) consumer.setMessageListener(() => {});
    },
  ];
}

export async function readInSession(application: Application, connection: Connection): Promise<void> {
  const { calls, below, pick, orders, setup, work, write } = application;
  const acknowledge = setup.effects ? 'transacted' : pick(['auto', 'dups-ok', 'client', 'individual'] as const);
  const { only } = work.conditions;
  const way =
    only && only !== 'pool' ? only : pick(['listener', 'listener', 'messages', 'receive', 'receive one'] as const);
  const { reader, options: readerOptions } = newReader(application, acknowledge, way);
  const session = await calls.make('createSession', (options) => connection.createSession({ ...options, acknowledge }));
  application.sessions.add(session);
  try {
    const consumer = await calls.make('createConsumer', (options) =>
      session.createConsumer(orders, { ...options, ...readerOptions }),
    );
    const handler = handlerFor(application, reader);
    const handle: Handler = (message, context) => handler({ message, session, signal: context?.signal });
    const reading = ways[way](application, consumer, handle, reader.over).catch(tolerate);
    // RabbitMQ ends a session if one of its frames crosses the deletion of a queue. That costs the order, as a cut does.
    const linksToScratch = !(setup.ordered && setup.family === 'rabbitmq');
    const onScratch = linksToScratch ? scratchActions(application, session, way === 'listener') : [];
    const actions = [holdAndResume(application, consumer), ...onScratch];
    await (way === 'receive one' ? reading : meddle(application, actions, 400, reader.over));
    write('note', `${reader.name} closes`);
    // A session that outlives its consumer keeps its unacknowledged messages, while another replica takes the later ones.
    const closing = !setup.ordered && below(3) > 0 && calls.make('close consumer', () => consumer.close());
    if (below(2) === 0) await closing;
  } finally {
    application.sessions.delete(session);
    await calls.make('close session', () => session.close());
  }
}

export async function readUnacknowledged(application: Application, connection: Connection): Promise<void> {
  const { calls, scratch } = application;
  const session = await calls.make('createSession', () => connection.createSession({ acknowledge: 'none' }));
  try {
    const consumer = await calls.make('createConsumer', (options) => session.createConsumer(scratch, options));
    application.count('readers', 'none listener');
    consumer.setMessageListener(() => {});
    await meddle(application, [holdAndResume(application, consumer)], 600, application.newLife());
  } finally {
    await calls.make('close session', () => session.close());
  }
}
