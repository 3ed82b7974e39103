import { errorText, Mutex } from '@rhea-jms/flow';
import createDebug from 'debug';
import type { JmsError } from '../message/errors';
import { describeType } from '../options/check';
import { callSafely, handlerFailure } from './events';

const log = createDebug('rhea-jms:jms');

/** Takes a connection's errors that have no caller to its exception listener, or else to a process warning. */
export class ErrorReporter {
  listener: ((error: JmsError) => unknown) | undefined;
  readonly #warnedOf = new Set<JmsError['code']>();
  readonly #mutex = new Mutex();

  /** The listener's calls never overlap. */
  report(error: JmsError): void {
    if (log.enabled) log('%s: %s', error.code, describe(error));
    const { listener } = this;
    if (listener === undefined) return this.#warn(error, 'Call connection.setExceptionListener() to get each one.');
    const failed = (cause: unknown) =>
      this.#warn(
        handlerFailure('The exception listener', cause),
        `It had been given ${error.code}: ${errorText(error.message)}`,
      );
    void this.#mutex.run(() => callSafely(listener, error, failed));
  }

  #warn(error: JmsError, advice: string): void {
    const { code } = error;
    if (this.#warnedOf.has(code)) return;
    this.#warnedOf.add(code);
    const warning = new Error(describe(error), { cause: error });
    const detail = `This connection will not warn of ${code} again. ${advice}`;
    process.emitWarning(Object.assign(warning, { name: 'Warning', code: `RHEA_JMS_${code}`, detail }));
  }
}

/** The cause is quoted because it may hold a message's text, whose line breaks could forge lines in a log. */
function describe({ cause, message }: JmsError): string {
  const own = errorText(message) as string;
  if (cause === undefined) return own;
  try {
    if (!(cause instanceof Error) && typeof cause !== 'string') return `${own} The cause is ${describeType(cause)}.`;
    const name = cause instanceof Error && cause.message !== '' ? `${cause.name}: ` : '';
    const text = errorText(cause) as string;
    return own.includes(text) ? own : `${own} The cause is ${JSON.stringify(name + text)}.`;
  } catch {
    return `${own} Its cause cannot be shown.`;
  }
}
