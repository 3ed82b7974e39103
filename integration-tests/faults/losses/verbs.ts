// Every way in which an application can say that it has not finished with a message.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AcknowledgeMode, type Message, RejectError, type Session } from 'rhea-jms';
import type { Application } from './application';
import type { Order } from './setup';
import type { Result } from './work';

export const LISTENER_TIMEOUT_MS = 250;

export interface Reader {
  /** For the journal. */
  readonly name: string;
  readonly mode: AcknowledgeMode;
  readonly way: 'pool' | 'listener' | 'receive' | 'receive one' | 'messages';
  readonly timesOut: boolean;
  /** Aborts when it is to close. */
  readonly over: AbortSignal;
}

export interface Attempt {
  readonly message: Message<Order>;
  readonly session: Pick<Session, 'send' | 'commit' | 'rollback' | 'recover'>;
  /** Only listeners have one. */
  readonly signal?: AbortSignal | undefined;
}

/** What the application throws on purpose. */
export class Failure extends Error {}

type Verb = (attempt: Attempt, application: Application, reader: Reader) => Promise<unknown>;

const fail = () => Promise.reject(new Failure('The work failed.'));

const verbs = {
  throw: fail,
  RejectError: () => Promise.reject(new RejectError('It is hopeless.')),
  reject: ({ message }, { calls }) => calls.attempt('reject', () => message.reject('It is hopeless.')),
  retry: ({ message }, { calls }) => calls.attempt('retry', () => message.retry()),
  'retry later': ({ message }, { calls }) => calls.attempt('retry', () => message.retry({ delayMs: 15 })),
  release: ({ message }, { calls }) => calls.attempt('release', () => message.release()),
  'release later': ({ message }, { calls }) => calls.attempt('release', () => message.release({ delayMs: 5 })),
  recover: ({ session }, { calls }) => calls.attempt('recover', () => session.recover()),
  rollback: ({ session }, { calls }) => calls.attempt('rollback', () => session.rollback()),
  async 'time out'({ message, signal }, { write }, { name, over }) {
    if (signal?.aborted === false) await once(signal, 'abort');
    await sleep(20);
    // A reader that has closed can keep nothing waiting.
    if (!over.aborted) write('overran', message.body.n, name);
  },
} satisfies Record<string, Verb>;

export type VerbName = keyof typeof verbs;

export const listens = ({ way }: Pick<Reader, 'way'>): boolean => way === 'pool' || way === 'listener';

function verbsOf(reader: Reader, result: Result): VerbName[] {
  const { mode, way, timesOut } = reader;
  const settlesSingly = mode === 'individual' || way === 'pool' || (way === 'listener' && /auto|dups-ok/.test(mode));
  if (result === 'throttled' && settlesSingly) return ['release', 'release later'];
  if (result === 'slow' && timesOut) return ['time out'];
  const names: VerbName[] = [];
  if (listens(reader) || (way === 'messages' && /auto|dups-ok/.test(mode))) names.push('throw');
  if (settlesSingly) names.push('retry', 'retry later');
  if (mode === 'client') names.push('recover');
  if (mode === 'transacted') names.push('rollback');
  if (result === 'hopeless' && listens(reader)) names.push('RejectError');
  if (result === 'hopeless' && settlesSingly) names.push('reject');
  return names;
}

/** The message's number decides, so that one verb is repeated up to every limit. */
export function chooseVerb(reader: Reader, result: Result, n: number): VerbName {
  const names = verbsOf(reader, result);
  return names[n % names.length] as VerbName;
}

export async function decline(verb: VerbName, attempt: Attempt, application: Application, reader: Reader) {
  const { body, deliveryCount } = attempt.message;
  const thenThrows =
    listens(reader) && /^(retry|release|reject|recover|rollback)/.test(verb) && application.below(8) === 0;
  const name = thenThrows ? `${verb}, then throw` : verb;
  application.write('failed', body.n, reader.name, deliveryCount, name);
  application.count('verbs', name);
  await (verbs[verb] as Verb)(attempt, application, reader);
  if (thenThrows) await fail();
}
