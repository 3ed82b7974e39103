import { withoutSecrets } from './without-secrets';

const MAX_CHARS = 1000;
const MAX_ERRORS = 8;
const MAX_CODE_CHARS = 64;

/** Marks a `JmsError`, whether the ESM or the CommonJS build made it. */
const OWN_ERROR = Symbol.for('rhea-jms.error');

/**
 * Describes what was thrown in at most 1000 characters that are safe to log or store. The text has the error's message
 * and code, and those of its causes and of an `AggregateError`'s errors. It has no stack, and URLs lose their login and
 * query. This never throws.
 */
export function errorText(error: unknown): string | undefined {
  if (error === undefined) return undefined;
  const parts = partsOf(error);
  // A long message must leave room for its causes.
  let longest = MAX_CHARS;
  const joined = () => parts.map((part) => (part.length > longest ? `${part.slice(0, longest - 1)}…` : part)).join('');
  while (joined().length > MAX_CHARS) longest -= 10;
  // A cut may split a character, and half of one cannot be encoded.
  return joined().toWellFormed();
}

/**
 * Like `errorText`, followed by the stack frames. `error.stack` is not safe to use, since it begins with the raw
 * message.
 */
export function stackText(error: Error): string {
  const frames = (String(error.stack).match(/^ +at .*/gm) ?? []).map(withoutSecrets);
  return [`${error.name}: ${errorText(error)}`, ...frames].join('\n');
}

function partsOf(outermost: unknown): string[] {
  const parts: string[] = [];
  const seen = new Set<unknown>();

  /** An error's message often quotes its cause, so leave out a message that is already in `quoted`. */
  function add(error: unknown, lead: string, quoted: string): void {
    if (seen.has(error) || seen.size === MAX_ERRORS) return;
    seen.add(error);
    const { message, code, isOwn, cause, errors = [] } = membersOf(error);
    const isNew = !quoted.includes(message);
    if (isNew) parts.push(lead + message);
    // The code of our own error adds nothing to its message, so show it only when another error wraps ours.
    const needsCode = code !== undefined && (!isOwn || (isNew && error !== outermost));
    const tag = needsCode && !(quoted + message).includes(code) ? ` [${code}]` : '';
    parts.push(tag);
    const said = quoted + message + tag;
    for (const [at, each] of errors.slice(0, MAX_ERRORS).entries())
      add(each, `; error ${at + 1} of ${errors.length}: `, quoted);
    if (cause !== undefined) add(cause, '; caused by: ', said);
  }

  add(outermost, '', '');
  return parts;
}

interface Members {
  readonly message: string;
  readonly code?: string | undefined;
  readonly isOwn?: boolean;
  readonly cause?: unknown;
  readonly errors?: readonly unknown[] | undefined;
}

/** Reads only these members, because others often hold secrets, as the request of an HTTP error does. */
function membersOf(error: unknown): Members {
  try {
    if (typeof error !== 'object' || error === null) return { message: withoutSecrets(String(error)) };
    const { message, name, code, cause, errors } = error as Record<string, unknown>;
    const text = [message, name].find((each) => typeof each === 'string' && each !== '') as string | undefined;
    // A DOMException's number says less than its name.
    const isNumber = typeof code === 'number' && !(error instanceof DOMException);
    const isCode = isNumber || (typeof code === 'string' && code.length <= MAX_CODE_CHARS);
    return {
      message: withoutSecrets(text ?? 'An object with no message was thrown.'),
      code: isCode ? withoutSecrets(String(code)) : undefined,
      isOwn: OWN_ERROR in error,
      // A cause may be any data, such as a schema's issues or a response.
      cause: typeof cause === 'string' || isError(cause) ? cause : undefined,
      errors: Array.isArray(errors) ? errors.filter((each) => typeof each === 'string' || isError(each)) : undefined,
    };
  } catch {
    return { message: 'An object that cannot be read was thrown.' };
  }
}

/** `instanceof` would be false for an error from another realm, such as one of Node's own in a Jest test. */
function isError(value: unknown): boolean {
  const { message, code } = Object(value);
  return typeof message === 'string' || typeof code === 'string';
}
