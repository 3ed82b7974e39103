// Each reader lives for a moment: it is made, reads while other calls overlap with it, and is closed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AcknowledgeMode, Connection, Consumer, JmsError, Session } from 'rhea-jms';
import type { Application } from './application';
import { tolerate } from './calls';
import { automatically, type Handler, inBatches, individually } from './settling';
import type { Order } from './setup';

type Action = () => Promise<unknown>;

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
  const pause = () => calls.attempt('pause', (options) => reader.pause(options));
  return () => holdBriefly(application, pause, () => calls.attempt('resume', () => reader.resume()));
}

export async function readInPool(application: Application, connection: Connection): Promise<void> {
  const { calls, below, work, setup, orders, scratch } = application;
  const transacted = setup.family !== 'rabbitmq' && below(3) === 0;
  const handle = automatically(application);
  const finished = new WeakSet();
  const pool = await calls.make('createListenerPool', (options) =>
    connection.createListenerPool(orders, {
      ...options,
      ...application.orderOptions,
      transacted,
      async onMessage(message, { session }) {
        if (below(100) === 0) await calls.attempt('send', () => session.send(scratch, 'forwarded'));
        await handle(message);
        finished.add(message);
      },
    }),
  );
  application.count('readers', transacted ? 'transacted pool' : 'pool');
  pool.on('failure', ({ error, message }) => {
    if (finished.has(message) && (error as JmsError).code === 'TRANSACTION_ROLLED_BACK') work.undone(message);
  });
  const resize = async () => pool.setMaxSession(1 + below(30));
  await meddle(application, [holdAndResume(application, pool), resize], 600, application.newLife());
  await calls.make('close pool', () => pool.close(below(4) === 0 ? { timeoutMs: below(5) } : {}));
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
    await calls.make('messages', async () => {
      for await (const message of consumer.messages({ signal: over })) await handle(message);
    });
  },
};

/** Leaves a `messages()` loop, which gives its message back as failed. */
class LoopFailure extends Error {}

function handlerFor(application: Application, session: Session, way: keyof typeof ways): Handler {
  const { work } = application;
  const mode = session.acknowledgeMode;
  if (mode === 'client' || mode === 'transacted') return inBatches(application, session);
  if (mode === 'individual') return individually(application, way === 'listener');
  if (way === 'listener') return automatically(application);
  return async (message) => {
    // What `receive` has returned is acknowledged already, so it cannot fail any more.
    if (way === 'messages' && !(await work.succeedsAfterOutage(message))) throw new LoopFailure();
    work.handled(message);
  };
}

/** Links to the queue that is deleted, so that its end strikes a session that has other work. */
function scratchActions({ calls, scratch }: Application, session: Session, listens: boolean): Action[] {
  return [
    () => calls.make('send', (options) => session.send(scratch, 'sent', options)),
    async () => {
      const producer = await calls.make('createProducer', (options) => session.createProducer(scratch, options));
      for (let left = 20; left > 0; left--) await calls.make('send', () => producer.send('produced'));
      await calls.make('close producer', () => producer.close());
    },
    async () => {
      const consumer = await calls.make('createConsumer', (options) => session.createConsumer(scratch, options));
      if (listens) consumer.setMessageListener(() => {});
    },
  ];
}

function chooseReader({ pick, setup, work }: Application): { acknowledge: AcknowledgeMode; way: keyof typeof ways } {
  const { only, flawsEndAt } = work.conditions;
  if (setup.deadLetters) return { acknowledge: pick(['auto', 'dups-ok', 'individual'] as const), way: 'listener' };
  const modes: AcknowledgeMode[] = ['auto', 'dups-ok', 'client', 'individual'];
  const acknowledge = pick(setup.family !== 'rabbitmq' ? [...modes, 'transacted' as const] : modes);
  if (only && only !== 'pool') return { acknowledge, way: only };
  const automatic = acknowledge === 'auto' || acknowledge === 'dups-ok';
  const receives = automatic && Date.now() < flawsEndAt ? [] : (['receive', 'receive one'] as const);
  return { acknowledge, way: pick(['listener', 'listener', 'messages', ...receives] as const) };
}

export async function readInSession(application: Application, connection: Connection): Promise<void> {
  const { calls, below, orders } = application;
  const { acknowledge, way } = chooseReader(application);
  const session = await calls.make('createSession', (options) => connection.createSession({ ...options, acknowledge }));
  application.sessions.add(session);
  try {
    const consumer = await calls.make('createConsumer', (options) =>
      session.createConsumer(orders, { ...options, ...application.orderOptions }),
    );
    application.count('readers', `${acknowledge} ${way}`);
    const over = application.newLife();
    const reading = ways[way](application, consumer, handlerFor(application, session, way), over).catch(
      (error) => error instanceof LoopFailure || tolerate(error),
    );
    const actions = [holdAndResume(application, consumer), ...scratchActions(application, session, way === 'listener')];
    await (way === 'receive one' ? reading : meddle(application, actions, 400, over));
    const closing = below(3) > 0 && calls.make('close consumer', () => consumer.close());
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
