/** What one option may be. */
export interface Rule {
  /** The words that follow "must be" in the error. */
  expected: string;
  accepts(value: unknown): boolean;
}

/** One rule for each member of an options type. */
export type Rules<T> = { [K in keyof T]-?: Rule };

function ofType(type: string, expected: string): Rule {
  return { expected, accepts: (value) => typeof value === type };
}

export function integer(min: number, max: number = Number.MAX_SAFE_INTEGER): Rule {
  return {
    expected: `a whole number from ${min}${max === Number.MAX_SAFE_INTEGER ? '' : ` to ${max}`}`,
    accepts: (value) => typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max,
  };
}

export function oneOf(...values: readonly (string | number | boolean | null)[]): Rule {
  const allowed: readonly unknown[] = values;
  return {
    expected: values.map((value) => (typeof value === 'string' ? `'${value}'` : String(value))).join(' or '),
    accepts: (value) => allowed.includes(value),
  };
}

export function either(a: Rule, b: Rule): Rule {
  return { expected: `${a.expected}, or ${b.expected}`, accepts: (value) => a.accepts(value) || b.accepts(value) };
}

/** Node fires a longer timer at once. */
const longestTimerMs = 2 ** 31 - 1;

/** Allows fractions, because times are often computed. */
export function millisecondsFrom(min: number): Rule {
  return {
    expected: `a number of milliseconds from ${min} to ${longestTimerMs}`,
    accepts: (value) => typeof value === 'number' && value >= min && value <= longestTimerMs,
  };
}

export const flag: Rule = ofType('boolean', 'true or false');
export const text: Rule = ofType('string', 'a string');
export const callable: Rule = ofType('function', 'a function');
export const anything: Rule = { expected: 'anything', accepts: () => true };
export const infinity: Rule = oneOf(Number.POSITIVE_INFINITY);
export const milliseconds: Rule = millisecondsFrom(0);
export const millisecondsOrInfinity: Rule = either(milliseconds, infinity);

export const nonEmptyText: Rule = {
  expected: 'a string that is not empty',
  accepts: (value) => typeof value === 'string' && value !== '',
};

export const abortSignal: Rule = { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal };

/** Refuses a Map, a Promise and the like, whose contents a for-in loop would miss. */
export const record: Rule = {
  expected: 'an object',
  accepts: (value) => Object.prototype.toString.call(value) === '[object Object]',
};
