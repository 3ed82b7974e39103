/** What went wrong, in a form that programs can compare. */
export type GateErrorCode =
  'INVALID_OPTION' | 'INVALID_ARGUMENT' | 'UNSUPPORTED_RHEA' | 'SHUTTING_DOWN' | 'TIMEOUT' | 'ABORTED';

// A program can load the ESM and the CJS build at once; the brand lets `instanceof` hold across the two.
const brand = Symbol.for('rhea-jms.gate-error');

/** An error of the gate itself. Those of rhea and rhea-promise pass through unchanged. */
export class GateError extends Error {
  /** The name of the class. */
  override readonly name = 'GateError';
  /** A stable name for the cause. */
  readonly code: GateErrorCode;

  /** An application may make its own, as in a test. */
  constructor(code: GateErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    Object.defineProperty(this, brand, { value: true });
  }

  /** Makes `instanceof` hold across the ESM and the CJS build. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === 'object' && value !== null && brand in value;
  }
}

/** Names the kind of a wrong argument. Its content may be secret, so that is left out. */
function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  return typeof value === 'object' ? `an instance of ${value.constructor?.name ?? 'Object'}` : `a ${typeof value}`;
}

export function wrongArgument(call: string, expected: string, value: unknown, hint = ''): GateError {
  return new GateError('INVALID_ARGUMENT', `gate.${call} needs ${expected}, not ${kindOf(value)}${hint}`);
}
