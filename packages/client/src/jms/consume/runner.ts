import { describeDestination } from '../../message/destination';
import { JmsError, RejectError, TimeoutError } from '../../message/errors';
import { channels, type ProcessDiagnostic, type ReceiveDiagnostic } from '../diagnostics';
import { Message, type MessageOwner } from '../message';
import { callAs, type ListenerRun } from '../running-listeners';
import type { Incoming } from './ledger';
import type { Source } from './source';

/** A listener's second argument. */
interface Context {
  readonly session: unknown;
  readonly signal: AbortSignal;
}

interface Run {
  readonly listener: ListenerRun;
  /** Set where each call has a signal of its own. */
  readonly abort: AbortController | undefined;
  timer: NodeJS.Timeout | undefined;
}

/** One message, and how to handle it. */
export interface Call {
  readonly incoming: Incoming;
  readonly session: object;
  /** Its acknowledger says what a success or a failure means for the message. */
  readonly owner: MessageOwner;
  readonly listener: (message: Message, context: never) => unknown;
  readonly context: Context;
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
  readonly #runs = new Map<Call, Run>();

  constructor(source: Source) {
    this.#source = source;
  }

  get running(): number {
    return this.#runs.size;
  }

  readonly owns = (run: ListenerRun): boolean => run.owner === this;

  /** Says whether the listener is still running. If so, `resume` is called when it has ended. */
  run(call: Call, resume?: () => void): boolean {
    const { incoming, session, owner, around } = call;
    const { runtime, settings } = this.#source;
    const message = new Message(incoming, owner);
    const abort = settings.listenerTimeoutMs === undefined ? undefined : new AbortController();
    const run: Run = { listener: runtime.listeners.begin(this, session), abort, timer: undefined };
    this.#runs.set(call, run);
    owner.acknowledger.handedOver(incoming);
    let result: unknown;
    try {
      result = around ? around(() => this.#listen(run, call, message)) : this.#listen(run, call, message);
      if (isThenable(result)) {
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
  abandon(reason: JmsError): void {
    const { runtime, deliveries } = this.#source;
    const runs = [...this.#runs];
    this.#runs.clear();
    for (const [{ incoming }, { listener, abort, timer }] of runs) {
      clearTimeout(timer);
      if (abort) queueMicrotask(() => abort.abort(reason));
      runtime.listeners.end(listener);
      if (!deliveries.retry.holds(incoming)) deliveries.giveBack([incoming], 'failed');
    }
  }

  /** Tells the running listeners that nobody waits for them any longer. */
  abortSignals(reason: JmsError): void {
    for (const { abort } of this.#runs.values()) queueMicrotask(() => abort?.abort(reason));
  }

  report({ identity }: Incoming, cause: unknown): void {
    const problem = `The listener of ${describeDestination(this.#source.link.request.destination)} failed.`;
    this.#source.runtime.report(new JmsError(problem, { ...identity, code: 'LISTENER_FAILED', cause }));
  }

  #listen(run: Run, call: Call, message: Message): unknown {
    if (!channels.processStart.hasSubscribers && !channels.processEnd.hasSubscribers)
      return this.#callInTime(run, call, message);
    return callObserved({ ...receiptOf(this.#source, message), call: () => this.#callInTime(run, call, message) });
  }

  #callInTime(run: Run, { incoming, listener, context }: Call, message: Message): unknown {
    const { abort } = run;
    if (abort === undefined) return callAs(run.listener, listener, message, context as never);
    const result = callAs(run.listener, listener, message, { session: context.session, signal: abort.signal } as never);
    if (!isThenable(result)) return result;
    const { listenerTimeoutMs } = this.#source.settings;
    return new Promise((resolve, reject) => {
      run.timer = setTimeout(() => {
        const problem = `${incoming.label} was not handled within listenerTimeoutMs (${listenerTimeoutMs} ms).`;
        const error = new TimeoutError(problem, incoming.identity);
        incoming.timedOut = true;
        reject(error);
        abort.abort(error);
      }, listenerTimeoutMs);
      Promise.resolve(result)
        .then(resolve, reject)
        .then(() => clearTimeout(run.timer));
    });
  }

  #end(call: Call, failure: { message: Message; error: unknown } | undefined, resume?: () => void): void {
    const { runtime, deliveries, prefetch } = this.#source;
    const { incoming } = call;
    const { acknowledger } = call.owner;
    const run = this.#runs.get(call);
    if (run === undefined) return;
    this.#runs.delete(call);
    // A listener that rejects its message has made a decision, and has not failed.
    const rejects = failure?.error instanceof RejectError && acknowledger.withdraw(incoming);
    const failed = rejects ? undefined : failure;
    if (failed) this.#failed(call, failed.message, failed.error);
    else if (rejects) void deliveries.retry.reject(incoming, failure?.error);
    else acknowledger.succeeded(incoming);
    if (!failure && incoming.choice === undefined) deliveries.retry.succeeded();
    if (!failed || incoming.replacedBy) prefetch.finished(incoming);
    else prefetch.narrow();
    deliveries.done(incoming);
    call.ended?.(failed !== undefined);
    runtime.listeners.end(run.listener);
    resume?.();
  }

  #failed(call: Call, message: Message, error: unknown): void {
    const { deliveries } = this.#source;
    const { incoming } = call;
    const { acknowledger } = call.owner;
    if (!call.failed) this.report(incoming, error);
    const counts = call.failed?.(message, error) ?? true;
    // A listener that ran out of time cannot be left to settle its message, in any mode.
    if (!(incoming.timedOut ? acknowledger.withdraw(incoming) : acknowledger.failed(incoming))) return;
    if (counts) deliveries.retry.failed(incoming, error);
    else deliveries.requeue([incoming], false);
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
