// How a careful application settles its messages, in each acknowledge mode.
import type { JmsError, Message } from 'rhea-jms';
import type { Application } from './application';
import { tolerate } from './calls';
import type { Effect, Order } from './setup';
import { type Attempt, chooseVerb, decline, Failure, listens, type Reader } from './verbs';

export type Handler = (attempt: Attempt) => Promise<void>;

/** These promise that the broker still has the messages. */
const NOT_SETTLED = ['STALE_DELIVERY', 'ILLEGAL_STATE'];

function handled({ write }: Application, { name }: Reader, { body, deliveryCount }: Message<Order>): void {
  write('handled', body.n, name, deliveryCount);
}

/** Says whether the call succeeded. */
async function acknowledge(application: Application, reader: Reader, messages: Message<Order>[]): Promise<boolean> {
  for (const message of messages) handled(application, reader, message);
  try {
    await application.calls.make('acknowledge', () => (messages.at(-1) as Message).acknowledge());
    return true;
  } catch (error) {
    tolerate(error);
    if (NOT_SETTLED.includes((error as JmsError).code))
      for (const { body } of messages) application.write('undone', body.n, reader.name);
    return false;
  }
}

/** Some listeners throw though their message is settled. */
function perhapsThrow(application: Application, reader: Reader, after: string, oneIn: number): void {
  if (!listens(reader) || application.below(oneIn) > 0) return;
  application.count('verbs', `${after}, then throw`);
  throw new Failure(`It failed after ${after}.`);
}

/** A message that has come before ends its batch, so none follows a poison one twice. */
const endsBatch = ({ below }: Application, message: Message) => message.redelivered || below(20) === 0;

/** Does the work, and gives the verb with which to decline the message if it has failed. */
async function verbAfterWork({ work }: Application, reader: Reader, message: Message<Order>) {
  const result = await work.on(message, reader.name);
  return result === 'done' ? undefined : chooseVerb(reader, result, message.body.n);
}

function automatically(application: Application, reader: Reader): Handler {
  // What `receive` has returned is acknowledged already, so it cannot fail any more.
  const canFail = !reader.way.startsWith('receive');
  return async (attempt) => {
    const verb = canFail && (await verbAfterWork(application, reader, attempt.message));
    if (verb) await decline(verb, attempt, application, reader);
    else handled(application, reader, attempt.message);
  };
}

function individually(application: Application, reader: Reader): Handler {
  return async (attempt) => {
    const verb = await verbAfterWork(application, reader, attempt.message);
    if (verb) return decline(verb, attempt, application, reader);
    const acknowledged = acknowledge(application, reader, [attempt.message]);
    if (application.below(2) === 0) await acknowledged;
    perhapsThrow(application, reader, 'acknowledge', 500);
  };
}

function inBatches(application: Application, reader: Reader): Handler {
  const batch: Message<Order>[] = [];
  return async (attempt) => {
    const { message, session } = attempt;
    const verb = await verbAfterWork(application, reader, message);
    // Any other failure concerns this message alone, and the rest of the batch is acknowledged later.
    if (verb === 'recover') batch.length = 0;
    if (verb) return decline(verb, attempt, application, reader);
    batch.push(message);
    if (!endsBatch(application, message)) return;
    if (await acknowledge(application, reader, batch.splice(0))) perhapsThrow(application, reader, 'acknowledge', 25);
    else await application.calls.attempt('recover', () => session.recover());
  };
}

/** It writes nothing to say that a message is handled: the effect that the broker has committed says that. */
function inTransactions(application: Application, reader: Reader): Handler {
  const { calls, effects, below, write } = application;
  return async (attempt) => {
    const { message, session, signal } = attempt;
    const { n } = message.body;
    const verb = await verbAfterWork(application, reader, message);
    try {
      const effect: Effect = { n, ofFailure: verb !== undefined };
      // What is sent beside a call of reject() is meant to be committed with it.
      if (verb !== 'reject' && !signal?.aborted) await calls.make('send', () => session.send(effects, effect));
      // After a timeout, the transaction is another message's.
      if (signal?.aborted) return write('seen', n, `aborted in ${reader.name}`);
      if (verb) return await decline(verb, attempt, application, reader);
      write('seen', n, `effect sent by ${reader.name}, at delivery ${message.deliveryCount}`);
      if (reader.way === 'pool' ? below(50) > 0 : !endsBatch(application, message)) return;
      write('seen', n, 'commit()');
      await calls.make('commit', (options) => session.commit(reader.way === 'pool' ? {} : options));
    } catch (error) {
      if (listens(reader)) throw error;
      tolerate(error);
      return calls.attempt('rollback', () => session.rollback());
    }
    perhapsThrow(application, reader, 'commit', 5);
  };
}

/** A batch of several can fail only by a throw, after which its messages come again singly. */
export function batchHandlerFor(application: Application, reader: Reader) {
  const { calls, effects, work, write } = application;
  const handleOne = handlerFor(application, reader);
  return async (messages: readonly Message<Order>[], { session, signal }: Omit<Attempt, 'message'>): Promise<void> => {
    if (messages.length === 1) return handleOne({ message: messages[0] as Message<Order>, session, signal });
    const results = await Promise.all(messages.map((message) => work.on(message, reader.name)));
    const ofFailure = results.some((result) => result !== 'done');
    const send = ({ body: { n } }: Message<Order>) => calls.make('send', () => session.send(effects, { n, ofFailure }));
    for (const { body } of messages)
      write('seen', body.n, `in a batch of ${reader.name}${ofFailure ? ' that throws' : ''}`);
    if (reader.mode === 'transacted' && !signal?.aborted) await Promise.all(messages.map(send));
    if (ofFailure) throw new Failure('The batch failed.');
    if (reader.mode !== 'transacted') for (const message of messages) handled(application, reader, message);
  };
}

export function handlerFor(application: Application, reader: Reader): Handler {
  if (reader.mode === 'transacted') return inTransactions(application, reader);
  if (reader.mode === 'client') return inBatches(application, reader);
  return (reader.mode === 'individual' ? individually : automatically)(application, reader);
}
