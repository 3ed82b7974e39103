import { undeliverable } from '../amqp/outcomes';
import { withDeadline } from '../async/deadline';
import { describeDestination, type StandardSchema } from '../message/destination';
import { about, JmsError, MessageFormatError } from '../message/errors';
import { hasDied } from '../send/dead-letters';
import { type Checked, checkBody } from '../send/schema';
import { Attempt } from './attempt';
import type { Incoming } from './incoming';
import { maxAttemptsOf } from './policy';
import type { Receiver } from './receiver';

/** A message that has come back this often, with nobody to say that it failed, may be killing its process. */
const SUSPICIOUS_CRASHES = 3;

/** Takes messages out of a receiver's buffer, and deals with those that may not reach the application. */
export class Screening {
  /** What asynchronous schemas are looking at. */
  readonly checks = new Set<Promise<unknown>>();
  /** How many of those there may be at once. */
  capacity = 1;
  readonly #receiver: Receiver;
  /** While a message that is near its queue's limit is being saved, no listener runs that could end the process. */
  #saving: Promise<unknown> | undefined;
  #highestAttempt = 0;

  constructor(receiver: Receiver) {
    this.#receiver = receiver;
  }

  /** The message whose turn it is, if one may be taken now. It has not been screened. */
  get next(): Incoming | undefined {
    const { driver, ledger } = this.#receiver;
    return driver.machine.delivering && !this.#saving ? ledger.buffer.first() : undefined;
  }

  /** The next message that may reach the application, or `chosen`. Follow with the ledger's `done`. */
  take(admits?: (incoming: Incoming) => boolean, chosen?: Incoming): Attempt | undefined {
    const receiver = this.#receiver;
    const { ledger, prefetch } = receiver;
    for (let first = this.next; first && this.checks.size < this.capacity; first = this.next) {
      const incoming = chosen?.inBuffer && ledger.buffer.isFirstInLine(chosen) ? chosen : first;
      const { content } = incoming;
      if (admits?.(incoming) === false) break;
      if (receiver.link.plan.wanted?.(content) === false) {
        // Passing over a message is quick work too, or a selective subscriber would fetch one at a time.
        prefetch.finished(incoming);
        ledger.suspend(incoming, 'parked');
        receiver.settler.acknowledge(incoming);
      } else if (!this.#isHeldBack(incoming) && this.#isUsable(incoming)) {
        // A schema is the application's code, and may have stopped the connection.
        if (!receiver.driver.machine.delivering || !incoming.inBuffer) break;
        prefetch.taken();
        ledger.handOver(incoming);
        return new Attempt(receiver, incoming);
      }
    }
    return undefined;
  }

  /** Whether it may be what kills the processes that it has been with. */
  isSuspect(incoming: Incoming): boolean {
    if (!incoming.content.failedDeliveries || incoming.history.counted === 0 || incoming.left) return false;
    const crashes = incoming.history.failures - this.#receiver.lostLinks;
    return crashes >= SUSPICIOUS_CRASHES || (crashes > 0 && incoming.attempt > maxAttemptsOf(this.#receiver.settings));
  }

  /** Has the destination's schema look at the body, once. A promise is an asynchronous schema at work. */
  check(incoming: Incoming): Promise<unknown> | undefined {
    const { link, settings, runtime } = this.#receiver;
    const { destination } = link.request;
    if (destination.schema === undefined || incoming.checked) return undefined;
    const keep = (checked: Checked) => void Object.assign(incoming, { checked });
    const checked = checkBody(destination.schema as StandardSchema, incoming.content.body, destination);
    if (!(checked instanceof Promise)) return keep(checked);
    const timeoutMs = settings.listenerTimeoutMs ?? runtime.settings.drainTimeoutMs;
    return withDeadline(checked, timeoutMs, () => `The schema of ${describeDestination(destination)} gave no answer`)
      .catch((cause: Error) => new MessageFormatError(cause.message, { code: 'SCHEMA_MISMATCH', cause }))
      .then(keep);
  }

  /** Says whether it has been dealt with, for what happened in its earlier deliveries. */
  #isHeldBack(incoming: Incoming): boolean {
    const { retrier, settings } = this.#receiver;
    const { history } = incoming;
    const { interruptedWait, overdue } = incoming;
    if (interruptedWait) retrier.resume(incoming, interruptedWait);
    else if (overdue && incoming.attempt > maxAttemptsOf(settings))
      retrier.failed(incoming, { cause: 'fatal', error: "It was not handled within the broker's consumer timeout." });
    else return history.counted > 0 && this.#isAtRisk(incoming);
    return true;
  }

  /** For a message that the broker has counted. Says whether it has been dealt with. */
  #isAtRisk(incoming: Incoming): boolean {
    const { link, ledger, prefetch, returns, retrier, misdeliveries, settings, lostLinks } = this.#receiver;
    if (link.request.presettled || incoming.left !== undefined) return false;
    misdeliveries.cameAfterFailure(incoming);
    prefetch.narrow();
    const lookUp = link.lookUpQueue();
    if (lookUp) return this.#save(lookUp);
    const { attempt, history, content, delivery } = incoming;
    const nearLimit = returns.isNearLimit(incoming);
    // A crash raises the count of every prefetched message, so blame only the first one with that count.
    const stands = attempt > this.#highestAttempt && this.isSuspect(incoming) && delivery.bytes && !hasDied(content);
    this.#highestAttempt = Math.max(this.#highestAttempt, attempt);
    const spent = attempt - lostLinks > maxAttemptsOf(settings) + SUSPICIOUS_CRASHES;
    if (stands && (spent || (nearLimit && history.failures - lostLinks >= 2 * SUSPICIOUS_CRASHES))) {
      const error = 'It was not handed over again: it keeps coming back with no outcome, as if it killed its process.';
      return this.#save(retrier.failed(incoming, { cause: 'fatal', error }).stored);
    }
    return nearLimit && this.#save(returns.copyToTail(incoming, () => ledger.requeue(incoming)));
  }

  #save(work: Promise<unknown> | undefined): true {
    const resume = () => {
      this.#saving = undefined;
      if (saving) this.checks.delete(saving);
      this.#receiver.wake();
    };
    const saving: Promise<unknown> | undefined = work?.then(resume);
    this.#saving = saving;
    if (saving) this.checks.add(saving);
    return true;
  }

  #isUsable(incoming: Incoming): boolean {
    const { link, ledger, settler, prefetch } = this.#receiver;
    const { browse } = link.request;
    const { content, unreadable } = incoming;
    // Whoever browses or reads dead letters wants to see what is wrong with them.
    if (unreadable && (unreadable.code === 'MESSAGE_TOO_LARGE' || !(browse || hasDied(content))))
      return this.#turnAway(incoming, 'unreadable', unreadable);
    if (!browse && incoming.lifetimeLeftMs < 0) {
      prefetch.finished(incoming);
      ledger.suspend(incoming, 'parked');
      settler.reject(incoming, undeliverable);
      return false;
    }
    const earlyByMs = incoming.cameEarly || incoming.left ? 0 : link.plan.earlyByMs?.(content);
    if (earlyByMs) return this.#delayAgain(incoming, earlyByMs);
    const checking = this.check(incoming);
    if (checking) {
      if (incoming.inBuffer) ledger.suspend(incoming, 'checking');
      const checked: Promise<unknown> = checking.then(() => {
        this.checks.delete(checked);
        if (incoming.stage === 'checking') ledger.requeue(incoming);
        else this.#receiver.wake();
      });
      this.checks.add(checked);
      return false;
    }
    const { checked } = incoming;
    return (
      !(checked instanceof MessageFormatError) || this.#turnAway(incoming, 'invalid', about(checked, incoming.identity))
    );
  }

  /** Where no copy can be sent back, as to a stream, the message is handed over early. */
  #delayAgain(incoming: Incoming, earlyByMs: number): false {
    const { ledger, settler, runtime } = this.#receiver;
    const problem = `${incoming.label} came ${earlyByMs} ms before its delivery time. Keep policies with message-ttl or max-length off the queues named rhea-jms.delay.*, and check its sender's clock.`;
    incoming.cameEarly = true;
    ledger.suspend(incoming, 'parked');
    const handOver = () => void (incoming.settlement ?? ledger.requeue(incoming));
    void settler.track(settler.sendBack(incoming, earlyByMs).catch(handOver));
    runtime.report(new JmsError(problem, { ...incoming.identity, code: 'DELIVERED_EARLY' }));
    return false;
  }

  #turnAway(incoming: Incoming, cause: 'invalid' | 'unreadable', error: MessageFormatError): false {
    const { link, ledger, settler, retrier, runtime, settings } = this.#receiver;
    const tooLarge = error.code === 'MESSAGE_TOO_LARGE';
    if (!incoming.inBuffer) return false;
    runtime.report(error);
    // A stream keeps the message for whoever can read it, and would stand still if this reader waited for it.
    if (link.request.presettled || (tooLarge && link.plan.isStream)) {
      ledger.suspend(incoming, 'parked');
      settler.reject(incoming, undeliverable);
      settler.tellRequestor(incoming, error);
    } else if (tooLarge && (settings.deadLetter !== 'broker' || link.request.retries)) retrier.passOver(incoming);
    else retrier.failed(incoming, { cause, error });
    return false;
  }
}
