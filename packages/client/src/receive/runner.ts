import { setMaxListeners } from 'node:events';
import { Chain, type Place } from '@rhea-jms/flow';
import { channels, type ProcessDiagnostic } from '../connection/diagnostics';
import { callAs, callInCleanContext, type ListenerRun } from '../connection/running-listeners';
import { describeDestination } from '../message/destination';
import { JmsError, type MessageIdentity, RejectError, TimeoutError } from '../message/errors';
import type { Acknowledger } from './acknowledge/acknowledger';
import type { Attempt } from './attempt';
import type { Incoming } from './incoming';
import type { Message } from './message';
import { diagnosticOf } from './receipt';
import type { Receiver } from './receiver';
import type { Scheduler } from './scheduler';

/** One message or a batch, and how to handle it. */
export interface Call {
  /** One, unless `batched`. */
  readonly taken: readonly Attempt[];
  /** Whether the listener takes an array. */
  readonly batched?: boolean;
  readonly listener: (input: never, context: never) => unknown;
  /** The session that the listener belongs to, and what it is given for that. */
  readonly session: object;
  readonly publicSession: unknown;
  readonly acknowledger: Acknowledger;
  /** Says whether it has told the application of the failure. */
  failed?(messages: readonly Message[], error: unknown): boolean;
  /** Not called if the call was abandoned. */
  ended?(): void;
}

interface Run {
  readonly call: Call;
  readonly listener: ListenerRun;
  readonly messages: readonly Message[];
  readonly beganAt: number;
  /** Made on first need, since one costs more than a whole message. */
  abort: AbortController | undefined;
  /** Whether the next call may have its signal. */
  passesOn: boolean;
  timer: NodeJS.Timeout | undefined;
}

/** Its `signal` is an own member, so that a spread copies it. A getter in an object literal would be far slower. */
class TimedContext {
  static readonly #signal = {
    enumerable: true,
    get(this: TimedContext) {
      return controllerOf(this.#run).signal;
    },
  };
  readonly #run: Run;

  constructor(
    readonly session: unknown,
    run: Run,
  ) {
    this.#run = run;
    Object.defineProperty(this, 'signal', TimedContext.#signal);
  }
}

/** The only caller of listeners, for consumers and pools alike. */
export class Runner {
  /** Any of those that it serves, for what they have in common. */
  readonly #receiver: Receiver;
  readonly #scheduler: Scheduler;
  readonly #runs = new Chain<Run>();
  /** Calls with no time limit pass their signals on. */
  readonly #spare: AbortController[] = [];

  constructor(receiver: Receiver, scheduler: Scheduler) {
    this.#receiver = receiver;
    this.#scheduler = scheduler;
  }

  get running(): number {
    return this.#runs.size;
  }

  readonly owns = (run: ListenerRun): boolean => run.owner === this;

  /** Says whether the listener is still running. If so, `resume` is called when it has ended. */
  run(call: Call, resume?: () => void): boolean {
    const { taken, session, acknowledger } = call;
    const { runtime } = this.#receiver;
    const messages = taken.map((attempt) => acknowledger.handOver(attempt, 'listener'));
    const abort = this.#spare.pop();
    const passesOn = this.#receiver.settings.listenerTimeoutMs === undefined;
    const listener = runtime.listeners.begin(this, session);
    const run: Run = { call, listener, messages, beganAt: Date.now(), abort, passesOn, timer: undefined };
    if (!call.batched) run.listener.request = messages[0];
    const place = this.#runs.add(run);
    let result: unknown;
    try {
      result = callInCleanContext(() => this.#listen(run));
      if (acknowledger.afterListener) {
        result = Promise.resolve(result).then(() => {
          run.listener.abandoned = true;
          return acknowledger.afterListener?.(taken);
        });
      }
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
    const { runtime } = this.#receiver;
    const runs = this.#runs.toArray();
    this.abortSignals(reason);
    this.#runs.removeAll();
    for (const { call, listener, timer } of runs) {
      clearTimeout(timer);
      listener.abandoned = true;
      runtime.listeners.end(listener);
      call.acknowledger.abandon();
    }
    for (const { call } of runs) for (const { receiver, incoming } of call.taken) receiver.ledger.done(incoming);
  }

  /** Tells the running listeners that their work is no longer wanted. */
  abortSignals(reason: JmsError): void {
    for (const run of this.#runs.toArray()) abortSignal(run, reason);
  }

  /** The same for the listener that has this message, if one does. Says whether it has others too. */
  abortSignalFor(incoming: Incoming, reason: JmsError): boolean {
    const run = this.#runs.toArray().find(({ call }) => call.taken.some((each) => each.incoming === incoming));
    if (run) abortSignal(run, reason);
    return run !== undefined && run.call.taken.length > 1;
  }

  #listen(run: Run): unknown {
    if (!channels.processStart.hasSubscribers && !channels.processEnd.hasSubscribers) return this.#callInTime(run);
    const diagnostic = diagnosticOf((run.call.taken[0] as Attempt).incoming, run.messages[0]);
    const batch = run.call.batched ? { batch: run.messages } : undefined;
    // A spread with extra members would give each object its own hidden class.
    return callObserved(Object.assign(diagnostic, batch, { call: () => this.#callInTime(run) }));
  }

  #callInTime(run: Run): unknown {
    const { messages, call } = run;
    const { taken, publicSession: session } = call;
    // The listener may sort or empty its array.
    const input = call.batched ? [...messages] : messages[0];
    const context = run.passesOn ? { session, signal: controllerOf(run).signal } : new TimedContext(session, run);
    const result = callAs(run.listener, call.listener, input as never, context as never);
    const { listenerTimeoutMs } = this.#receiver.settings;
    if (listenerTimeoutMs === undefined || !isThenable(result)) return result;
    return new Promise((resolve, reject) => {
      let held: (() => void)[] = [];
      const letFollowersGo = () => {
        clearTimeout(run.timer);
        for (const release of held.splice(0)) release();
      };
      run.timer = setTimeout(() => {
        const what = taken.length > 1 ? `A batch of ${taken.length} messages` : taken[0]?.incoming.label;
        const problem = `${what} was not handled within listenerTimeoutMs (${listenerTimeoutMs} ms).`;
        const error = new TimeoutError(problem, identityOf(taken));
        for (const attempt of taken) attempt.holder = 'timedOut';
        run.listener.abandoned = true;
        // Its code may still be writing, so its group waits for it, for at most as long again.
        held = taken.map(({ receiver, incoming }) => receiver.ledger.holdFollowers(incoming));
        run.timer = setTimeout(letFollowersGo, listenerTimeoutMs).unref();
        reject(error);
        controllerOf(run).abort(error);
      }, listenerTimeoutMs);
      const ends = (settle: (outcome: unknown) => void) => (outcome: unknown) => {
        settle(outcome);
        letFollowersGo();
      };
      Promise.resolve(result).then(ends(resolve), ends(reject));
    });
  }

  #end(place: Place<Run>, threw: { error: unknown } | undefined, resume?: () => void): void {
    if (!this.#runs.remove(place)) return;
    const { call, listener, messages, beganAt, abort, passesOn } = place.item;
    if (passesOn && abort) this.#spare.push(abort);
    const { taken, acknowledger } = call;
    const { runtime, ledger, prefetch, driver } = (taken[0] as Attempt).receiver;
    // A listener that rejects its message has made a decision, and has not failed.
    const rejected = threw?.error instanceof RejectError && taken.some(({ verdict }) => verdict === undefined);
    const failed = rejected ? undefined : threw;
    if (failed && !call.failed?.(messages, failed.error)) this.#report(taken, failed.error);
    if (threw) acknowledger.failed(taken, { cause: rejected ? 'reject' : 'threw', error: threw.error });
    // Where only a detach returns messages, a pool that slowed down would keep what it had fetched ahead.
    if (!driver.machine.policy.returnsByDetach)
      prefetch.listened(Date.now() - beganAt, runtime.failover.epoch?.amqp.roundTripMs ?? 0);
    for (const attempt of taken) {
      const { incoming } = attempt;
      if (!threw) acknowledger.succeeded(attempt);
      else if (acknowledger.mode === 'none') this.#receiver.settler.tellRequestor(incoming, threw.error);
      if (attempt.holder === 'listener') attempt.holder = undefined;
      if (failed && attempt.next?.kind !== 'waitOnBroker') prefetch.narrow();
      else prefetch.finished(incoming);
      // A record that has waited long is freed only by a full garbage collection, and would keep its content until then.
      if (incoming.stage === 'settled') incoming.forgetContent();
    }
    // Code that a failed listener has left running must not send into the next transaction.
    listener.abandoned ||= threw !== undefined || typeof taken[0]?.verdict === 'object';
    for (const { incoming } of taken) ledger.done(incoming);
    this.#scheduler.ended(taken, failed);
    call.ended?.();
    runtime.listeners.end(listener);
    resume?.();
  }

  #report(taken: readonly Attempt[], cause: unknown): void {
    const { link, runtime } = this.#receiver;
    const what = taken.length > 1 ? ` with a batch of ${taken.length}, whose messages are now tried one at a time` : '';
    const problem = `The listener of ${describeDestination(link.request.destination)} failed${what}.`;
    runtime.report(new JmsError(problem, { ...identityOf(taken), code: 'LISTENER_FAILED', cause }));
  }
}

function abortSignal(run: Run, reason: JmsError): void {
  run.passesOn = false;
  queueMicrotask(() => controllerOf(run).abort(reason));
}

function controllerOf(run: Run): AbortController {
  if (run.abort === undefined) {
    run.abort = new AbortController();
    setMaxListeners(0, run.abort.signal);
  }
  return run.abort;
}

function identityOf(taken: readonly Attempt[]): MessageIdentity {
  const { identity } = (taken[0] as Attempt).incoming;
  return taken.length > 1 ? { ...identity, messageId: undefined } : identity;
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
