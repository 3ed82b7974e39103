import { describeDestination } from '../../message/destination';
import { JmsError } from '../../message/errors';
import type { Acknowledger } from '../acknowledge/acknowledger';
import { channels, type ProcessDiagnostic, type ReceiveDiagnostic } from '../diagnostics';
import { Message, type MessageOwner } from '../message';
import { callAs, type ListenerRun } from '../running-listeners';
import type { Incoming } from './ledger';
import type { Source } from './source';

/** One message, and how to handle it. */
export interface Call {
  readonly incoming: Incoming;
  readonly session: MessageOwner;
  /** Says what a success or a failure means for the message. */
  readonly acknowledger: Acknowledger;
  readonly listener: (message: Message) => unknown;
  /** Runs around the listener, and can fail the call too. */
  readonly around?: ((listen: () => unknown) => unknown) | undefined;
  /** Says whether the failure is to count against the message. Without this, it is reported and counts. */
  failed?(message: Message, error: unknown): boolean;
  /** The message has been settled or has begun its retry. Not called if the call was abandoned. */
  ended?(failed: boolean): void;
}

/** The only caller of listeners, for consumers and pools alike. */
export class Runner {
  readonly #source: Source;
  readonly #runs = new Map<Call, ListenerRun>();

  constructor(source: Source) {
    this.#source = source;
  }

  get running(): number {
    return this.#runs.size;
  }

  readonly owns = (run: ListenerRun): boolean => run.owner === this;

  /** Says whether the listener is still running. If so, `resume` is called when it has ended. */
  run(call: Call, resume?: () => void): boolean {
    const { incoming, session, listener, around } = call;
    const message = new Message(incoming, session);
    const run = this.#source.runtime.listeners.begin(this, session);
    this.#runs.set(call, run);
    call.acknowledger.handedOver(incoming);
    let result: unknown;
    try {
      result = around ? around(() => this.#listen(run, listener, message)) : this.#listen(run, listener, message);
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') {
        Promise.resolve(result).then(
          () => this.#end(call, undefined, resume),
          (error: unknown) => this.#end(call, { message, error }, resume),
        );
        return true;
      }
    } catch (error) {
      this.#end(call, { message, error });
      return false;
    }
    this.#end(call, undefined);
    return false;
  }

  /** Gives up on the running listeners: their messages come again, and nothing that they do from here on counts. */
  abandon(): void {
    const { runtime, deliveries } = this.#source;
    const runs = [...this.#runs];
    this.#runs.clear();
    for (const [{ incoming }, run] of runs) {
      runtime.listeners.end(run);
      deliveries.giveBack([incoming], 'failed');
    }
  }

  report(cause: unknown): void {
    const problem = `The listener of ${describeDestination(this.#source.link.request.destination)} failed.`;
    this.#source.runtime.report(new JmsError(problem, { code: 'LISTENER_FAILED', cause }));
  }

  #listen(run: ListenerRun, listener: Call['listener'], message: Message): unknown {
    if (!channels.processStart.hasSubscribers && !channels.processEnd.hasSubscribers)
      return callAs(run, listener, message);
    return callObserved({ ...receiptOf(this.#source, message), call: () => callAs(run, listener, message) });
  }

  #end(call: Call, failure: { message: Message; error: unknown } | undefined, resume?: () => void): void {
    const { runtime, deliveries } = this.#source;
    const { incoming, acknowledger } = call;
    const run = this.#runs.get(call);
    if (run === undefined) return;
    this.#runs.delete(call);
    if (failure && !call.failed) this.report(failure.error);
    const counts = failure && (call.failed?.(failure.message, failure.error) ?? true);
    if (!failure) acknowledger.succeeded(incoming);
    if (!failure || !acknowledger.failed(incoming)) deliveries.done(incoming);
    else if (counts) deliveries.retry.failed(incoming, 'The listener failed');
    else deliveries.retry.excuse(incoming);
    call.ended?.(failure !== undefined);
    runtime.listeners.end(run);
    resume?.();
  }
}

async function callObserved(diagnostic: ProcessDiagnostic): Promise<void> {
  channels.processStart.publish(diagnostic);
  try {
    await diagnostic.call();
    diagnostic.failed = false;
  } catch (error) {
    Object.assign(diagnostic, { failed: true, error });
    throw error;
  } finally {
    channels.processEnd.publish(diagnostic);
  }
}

export function receiptOf({ runtime, link }: Source, message: Message): ReceiveDiagnostic {
  const { destination, subscription } = link.request;
  return { broker: runtime.broker, destination, subscription: subscription?.name, message };
}
