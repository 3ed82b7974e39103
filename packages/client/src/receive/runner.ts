import { Chain, type Place } from '@rhea-jms/flow';
import { channels, type ProcessDiagnostic, type ReceiveDiagnostic } from '../connection/diagnostics';
import { callAs, type ListenerRun } from '../connection/running-listeners';
import { describeDestination } from '../message/destination';
import { JmsError, type MessageIdentity, RejectError, TimeoutError } from '../message/errors';
import { Message, type MessageOwner } from '../message/message';
import type { Incoming } from './ledger';
import type { Source } from './receiver';

/** A listener's second argument. */
interface Context {
  readonly session: unknown;
  readonly signal: AbortSignal;
}

interface Run {
  readonly call: Call;
  readonly listener: ListenerRun;
  readonly messages: readonly Message[];
  /** Set where each call has a signal of its own. */
  readonly abort: AbortController | undefined;
  timer: NodeJS.Timeout | undefined;
}

/** One message or a batch, and how to handle it. */
export interface Call {
  /** One, unless `batched`. */
  readonly taken: readonly Incoming[];
  /** Whether the listener takes an array. */
  readonly batched?: boolean;
  readonly session: object;
  /** Its acknowledger says what a success or a failure means for the message. */
  readonly owner: MessageOwner;
  readonly listener: (input: never, context: never) => unknown;
  readonly context: Context;
  /** Runs around the listener, and can fail the call too. */
  readonly around?: ((listen: () => unknown) => unknown) | undefined;
  /** Says whether the failure is to count against the message. Without this, it is reported and counts. */
  failed?(messages: readonly Message[], error: unknown): boolean;
  /** The message has been settled or has begun its retry. Not called if the call was abandoned. */
  ended?(failed: boolean): void;
}

/** The only caller of listeners, for consumers and pools alike. */
export class Runner {
  readonly #source: Source;
  readonly #runs = new Chain<Run>();

  constructor(source: Source) {
    this.#source = source;
  }

  get running(): number {
    return this.#runs.size;
  }

  readonly owns = (run: ListenerRun): boolean => run.owner === this;

  /** Says whether the listener is still running. If so, `resume` is called when it has ended. */
  run(call: Call, resume?: () => void): boolean {
    const { taken, session, owner, around } = call;
    const { runtime, settings } = this.#source;
    const messages = taken.map((incoming) => new Message(incoming, owner));
    const abort = settings.listenerTimeoutMs === undefined ? undefined : new AbortController();
    const run: Run = { call, listener: runtime.listeners.begin(this, session), messages, abort, timer: undefined };
    const place = this.#runs.add(run);
    for (const incoming of taken) owner.acknowledger.handedOver(incoming);
    let result: unknown;
    try {
      result = around ? around(() => this.#listen(run, call)) : this.#listen(run, call);
      if (isThenable(result)) {
        Promise.resolve(result).then(
          () => this.#end(place, undefined, resume),
          (error: unknown) => this.#end(place, { error }, resume),
        );
        return true;
      }
    } catch (error) {
      this.#end(place, { error });
      return false;
    }
    this.#end(place, undefined);
    return false;
  }

  /** Gives up on the running listeners: their messages come again, and nothing that they do from here on counts. */
  abandon(reason: JmsError): void {
    const { runtime, deliveries } = this.#source;
    for (const { call, listener, abort, timer } of this.#runs.removeAll()) {
      clearTimeout(timer);
      if (abort) queueMicrotask(() => abort.abort(reason));
      runtime.listeners.end(listener);
      deliveries.giveBack(
        call.taken.filter((incoming) => !deliveries.retry.holds(incoming)),
        'failed',
      );
    }
  }

  /** Tells the running listeners that nobody waits for them any longer. */
  abortSignals(reason: JmsError): void {
    for (const { abort } of this.#runs.toArray()) queueMicrotask(() => abort?.abort(reason));
  }

  report(taken: readonly Incoming[], cause: unknown): void {
    const { destination } = this.#source.link.request;
    const what = taken.length > 1 ? ` with a batch of ${taken.length}, whose messages are now tried one at a time` : '';
    const problem = `The listener of ${describeDestination(destination)} failed${what}.`;
    const identity = this.#identityOf(taken);
    this.#source.runtime.report(new JmsError(problem, { ...identity, code: 'LISTENER_FAILED', cause }));
  }

  #identityOf(taken: readonly Incoming[]): MessageIdentity {
    const { identity } = taken[0] as Incoming;
    return taken.length > 1 ? { ...identity, messageId: undefined } : identity;
  }

  #listen(run: Run, call: Call): unknown {
    if (!channels.processStart.hasSubscribers && !channels.processEnd.hasSubscribers)
      return this.#callInTime(run, call);
    const receipt = receiptOf(this.#source, run.messages[0] as Message);
    const batch = call.batched ? { batch: run.messages } : undefined;
    return callObserved({ ...receipt, ...batch, call: () => this.#callInTime(run, call) });
  }

  #callInTime(run: Run, { taken, batched, listener, context }: Call): unknown {
    const { abort, messages } = run;
    // The listener may sort or empty its array.
    const input = (batched ? [...messages] : messages[0]) as never;
    if (abort === undefined) return callAs(run.listener, listener, input, context as never);
    const result = callAs(run.listener, listener, input, { session: context.session, signal: abort.signal } as never);
    if (!isThenable(result)) return result;
    const { listenerTimeoutMs } = this.#source.settings;
    return new Promise((resolve, reject) => {
      run.timer = setTimeout(() => {
        const what = taken.length > 1 ? `A batch of ${taken.length} messages` : taken[0]?.label;
        const problem = `${what} was not handled within listenerTimeoutMs (${listenerTimeoutMs} ms).`;
        const error = new TimeoutError(problem, this.#identityOf(taken));
        for (const incoming of taken) incoming.timedOut = true;
        reject(error);
        abort.abort(error);
      }, listenerTimeoutMs);
      Promise.resolve(result)
        .then(resolve, reject)
        .then(() => clearTimeout(run.timer));
    });
  }

  #end(place: Place<Run>, failure: { error: unknown } | undefined, resume?: () => void): void {
    if (!this.#runs.remove(place)) return;
    const run = place.item;
    const { call } = run;
    const { runtime, deliveries, prefetch } = this.#source;
    const { taken } = call;
    const { acknowledger } = call.owner;
    const failed = failure !== undefined && this.#threw(call, run, failure.error);
    for (const incoming of taken) {
      if (!failure) acknowledger.succeeded(incoming);
      if (!failure && incoming.choice === undefined) deliveries.retry.succeeded();
      if (!failed || incoming.replacedBy) prefetch.finished(incoming);
      else prefetch.narrow();
      deliveries.done(incoming);
      // A record that has waited long is freed only by a full garbage collection, and would keep its content until then.
      if (incoming.outcome === 'accepted') incoming.content = undefined;
    }
    call.ended?.(failed);
    runtime.listeners.end(run.listener);
    resume?.();
  }

  /** Says whether it is a failure. A listener that rejects its message has made a decision, and has not failed. */
  #threw(call: Call, { messages }: Run, error: unknown): boolean {
    const { deliveries } = this.#source;
    const { taken } = call;
    const { acknowledger } = call.owner;
    const rejected = error instanceof RejectError ? taken.filter((incoming) => acknowledger.withdraw(incoming)) : [];
    if (rejected.length > 0) {
      if (taken.length > 1) deliveries.retry.batchFailed(rejected);
      else void deliveries.retry.reject(taken[0] as Incoming, error);
      return false;
    }
    if (!call.failed) this.report(taken, error);
    const counts = call.failed?.(messages, error) ?? true;
    // A listener that ran out of time cannot be left to settle its message, in any mode.
    const open = taken.filter((each) => (each.timedOut ? acknowledger.withdraw(each) : acknowledger.failed(each)));
    if (taken.length > 1) deliveries.retry.batchFailed(open);
    else if (!counts) deliveries.requeue(open, false);
    else if (open[0]) deliveries.retry.failed(open[0], error);
    return true;
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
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
