import { errorText } from '@rhea-jms/flow';
import { MessageFormatError } from '../message/errors';

const MAX_SHOWN_STEPS = 8;
const MAX_SHOWN_KEY_LENGTH = 80;

/**
 * Why a value cannot be encoded. The path is added as the error propagates, so tracking it costs nothing on success.
 */
export class Unencodable extends Error {
  readonly path: unknown[] = [];
}

/** The message has outgrown its limit, so the rest of it is not encoded. */
export class TooLarge extends Unencodable {
  constructor(maxBytes: number) {
    super(`The message has more than ${maxBytes} bytes, which is maxMessageBytes.`);
  }
}

/** UTF-8 would carry half of a surrogate pair as U+FFFD. */
export function checkWellFormed(text: string): void {
  if (!text.isWellFormed()) throw new Unencodable('the text holds half of a surrogate pair; call its toWellFormed()');
}

/** Records that `error` came from under the index or key `step`. A getter or `toJSON` can throw anything. */
export function under(step: unknown, error: unknown): Unencodable {
  const failure = asUnencodable(error);
  failure.path.unshift(step);
  return failure;
}

/** The error that the application sees, with the path from `root`. */
export function formatError(root: string, error: unknown): MessageFormatError {
  if (error instanceof TooLarge) return new MessageFormatError(error.message, { code: 'MESSAGE_TOO_LARGE' });
  const { path, message, cause } = asUnencodable(error);
  const steps = path.slice(0, MAX_SHOWN_STEPS).map(showStep).join('');
  const rest = path.length > MAX_SHOWN_STEPS ? '…' : '';
  return new MessageFormatError(`Cannot encode ${root}${steps}${rest}: ${message}`, { cause });
}

/** Says what sort of thing a value is, without showing its content. */
export function sortOf(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (typeof value !== 'object') return `a ${typeof value}`;
  const name: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  return name === undefined || name === 'Object' ? 'an object' : `an instance of ${String(name) || 'a class'}`;
}

function asUnencodable(error: unknown): Unencodable {
  if (error instanceof Unencodable) return error;
  return new Unencodable(error instanceof Error ? errorText(error) : `${sortOf(error)} was thrown`, { cause: error });
}

function showStep(step: unknown): string {
  if (typeof step === 'string' && step.length > MAX_SHOWN_KEY_LENGTH)
    return `[${JSON.stringify(step.slice(0, MAX_SHOWN_KEY_LENGTH))}…]`;
  if (typeof step === 'string') return /^[A-Za-z_$][\w$]*$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  return typeof step === 'number' || typeof step === 'bigint' ? `[${step}]` : `[${sortOf(step)}]`;
}
