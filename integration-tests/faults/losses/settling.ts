// How a careful application settles its messages, in each acknowledge mode.
import type { JmsError, Message, Session } from 'rhea-jms';
import type { Application } from './application';
import { tolerate } from './calls';
import type { Order } from './setup';

export type Handler = (message: Message<Order>) => Promise<void>;

/** These promise that the broker still has the messages. */
const NOT_SETTLED = ['STALE_DELIVERY', 'ILLEGAL_STATE', 'TRANSACTION_ROLLED_BACK'];

/** Says whether the call succeeded. */
async function finish({ work }: Application, messages: Message<Order>[], settle: () => Promise<void>) {
  for (const message of messages) work.handled(message);
  try {
    await settle();
    return true;
  } catch (error) {
    tolerate(error);
    if (NOT_SETTLED.includes((error as JmsError).code)) for (const message of messages) work.undone(message);
    return false;
  }
}

export function automatically({ work }: Application): Handler {
  return async (message) => {
    await work.doOrThrow(message);
    work.handled(message);
  };
}

export function individually(application: Application, inListener: boolean): Handler {
  const { work, calls, below } = application;
  return async (message) => {
    if (!message.redelivered && below(200) === 0) return calls.attempt('release', () => message.release());
    if (inListener) await work.doOrThrow(message);
    else if (!(await work.succeedsAfterOutage(message))) return calls.attempt('retry', () => message.retry());
    const acknowledged = finish(application, [message], () => calls.make('acknowledge', () => message.acknowledge()));
    if (below(2) === 0) await acknowledged;
  };
}

/** For client and transacted sessions. A message that has come before ends its batch, so none follows a poison one twice. */
export function inBatches(application: Application, session: Session): Handler {
  const { work, calls, below } = application;
  const transacted = session.acknowledgeMode === 'transacted';
  const batch: Message<Order>[] = [];
  const giveBack = () =>
    transacted
      ? calls.attempt('rollback', () => session.rollback())
      : calls.attempt('recover', () => session.recover());
  const settle = (last: Message) =>
    transacted
      ? calls.make('commit', (options) => session.commit(options))
      : calls.make('acknowledge', () => last.acknowledge());
  return async (message) => {
    batch.push(message);
    const good = (await work.succeedsAfterOutage(message)) && (message.redelivered || below(500) > 0);
    if (good && !message.redelivered && below(20) > 0) return;
    const messages = batch.splice(0);
    if (!good || !(await finish(application, messages, () => settle(message)))) await giveBack();
  };
}
