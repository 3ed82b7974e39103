import { Mutex } from '@rhea-jms/flow';
import createDebug from 'debug';
import type { JmsError } from '../message/errors';
import { describeType } from '../options/check';
import { callSafely, handlerFailure } from './events';

const log = createDebug('rhea-jms:jms');
const MAX_CAUSE_CHARS = 500;

/** Takes a connection's errors that have no caller to its exception listener, or else to a process warning. */
export class ErrorReporter {
  listener: ((error: JmsError) => unknown) | undefined;
  readonly #warnedOf = new Set<JmsError['code']>();
  readonly #mutex = new Mutex();

  /** The listener's calls never overlap. */
  report(error: JmsError): void {
    if (log.enabled) log('%s: %s', error.code, error.message + describeCause(error));
    const { listener } = this;
    if (listener === undefined) return this.#warn(error, 'Call connection.setExceptionListener() to get each one.');
    const failed = (cause: unknown) =>
      this.#warn(handlerFailure('The exception listener', cause), `It had been given ${error.code}: ${error.message}`);
    void this.#mutex.run(() => callSafely(listener, error, failed));
  }

  #warn(error: JmsError, advice: string): void {
    const { code, message } = error;
    if (this.#warnedOf.has(code)) return;
    this.#warnedOf.add(code);
    const warning = new Error(message + describeCause(error), { cause: error });
    const detail = `This connection will not warn of ${code} again. ${advice}`;
    process.emitWarning(Object.assign(warning, { name: 'Warning', code: `RHEA_JMS_${code}`, detail }));
  }
}

/** What an application throws may hold secrets in its fields and a message's text in its own, so little is shown, quoted. */
function describeCause({ cause, message }: JmsError): string {
  if (cause === undefined) return '';
  try {
    if (cause instanceof Error && cause.message !== '' && message.includes(cause.message)) return '';
    if (!(cause instanceof Error) && typeof cause !== 'string') return ` The cause is ${describeType(cause)}.`;
    return ` The cause is ${JSON.stringify(String(cause).slice(0, MAX_CAUSE_CHARS))}.`;
  } catch {
    return ' Its cause cannot be shown.';
  }
}
