export type WarningCode = 'CREDIT_IGNORED' | 'HANDLER_FAILED' | 'MESSAGES_GIVEN_UP' | 'NOT_ADOPTED' | 'TIMEOUT';

const LONGEST_QUOTE = 200;
const warned = new WeakMap<object, Set<WarningCode>>();

/** Tells of what the application would not hear of otherwise, once for each code on a connection. */
export function warn(connection: object, code: WarningCode, message: string, cause?: unknown): void {
  const codes = warned.get(connection) ?? new Set();
  if (codes.has(code)) return;
  warned.set(connection, codes.add(code));
  // What an application throws may hold secrets in its fields, so only its message is shown, quoted.
  const text = cause instanceof Error ? cause.message : cause;
  const quote = typeof text === 'string' ? `: ${JSON.stringify(text.slice(0, LONGEST_QUOTE))}` : '';
  const detail = `The gate will not warn of ${code} on this connection again.`;
  const warning = new Error(message + quote, { cause });
  process.emitWarning(Object.assign(warning, { name: 'Warning', code: `RHEA_JMS_${code}`, detail }));
}
