import type { EventEmitter } from 'node:events';
import type { Consumption } from './consumer';
import type { ConsumeOptions } from './options';
import type { WarningCode } from './warnings';

export type AnyReceiver = { add_credit(credit: number): void } | { addCredit(credit: number): void };

// The message and delivery types are read off a sender, so that they come from the application's own copy of the library.
type SenderOf<Session> = Session extends { createSender(options?: never): Promise<infer Sender> }
  ? Sender
  : Session extends { open_sender(options?: never): infer Sender }
    ? Sender
    : never;

/** What a `message` event of this receiver carries. */
export type ContextOf<Receiver> = Receiver extends { session: infer Session; connection: infer Connection }
  ? SenderOf<Session> extends { send(message: infer Message): infer Delivery }
    ? {
        message: Exclude<Message, Uint8Array>;
        delivery: Delivery;
        receiver: Receiver;
        session: Session;
        connection: Connection;
        container: Connection extends { container: infer Container } ? Container : unknown;
      }
    : unknown
  : unknown;

interface Warner {
  readonly label: string;
  warn(code: WarningCode, message: string, cause?: unknown): void;
}

/** Turns the arguments of `consume()` into what a consumer runs. It listens on the receiver for each message's context. */
export function consumptionOf<Context>(
  receiver: AnyReceiver,
  handler: (context: Context) => unknown,
  { concurrency = 1, onError }: ConsumeOptions<Context>,
  member: Warner,
): Consumption {
  let heard: unknown;
  (receiver as unknown as EventEmitter).prependListener('message', (context) => {
    heard = context;
  });

  async function report(error: unknown, context: Context): Promise<void> {
    const source = `gate.consume for ${member.label}`;
    if (!onError) return member.warn('HANDLER_FAILED', `The handler of ${source} failed, and has no onError`, error);
    try {
      await onError(error, context);
    } catch (second) {
      member.warn('HANDLER_FAILED', `The onError of ${source} failed`, second);
    }
  }

  return {
    concurrency,
    contextOf(raw, emit) {
      emit();
      const context = heard ?? raw;
      heard = undefined;
      return context;
    },
    handler: (context) => handler(context as Context),
    onError: (error, context) => void report(error, context as Context).catch(() => {}),
  };
}
