import { errorText } from '@rhea-jms/flow';

export type WarningCode = 'CREDIT_IGNORED' | 'HANDLER_FAILED' | 'MESSAGES_GIVEN_UP' | 'NOT_ADOPTED' | 'TIMEOUT';

const warned = new WeakMap<object, Set<WarningCode>>();

/** Tells of what the application would not hear of otherwise, once for each code on a connection. */
export function warn(connection: object, code: WarningCode, message: string, cause?: unknown): void {
  const codes = warned.get(connection) ?? new Set();
  if (codes.has(code)) return;
  warned.set(connection, codes.add(code));
  // Quoted, since line breaks in it would forge lines of a log.
  const quote = cause === undefined ? '' : `: ${JSON.stringify(errorText(cause))}`;
  const detail = `The gate will not warn of ${code} on this connection again.`;
  const warning = new Error(message + quote, { cause });
  process.emitWarning(Object.assign(warning, { name: 'Warning', code: `RHEA_JMS_${code}`, detail }));
}
