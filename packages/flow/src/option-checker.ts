import { nearestName } from './nearest-name';
import { type Rule, type Rules, record } from './option-rules';

/** Advice by option name, for options that people often put in the wrong place. */
export type Advice = Readonly<Record<string, string>>;

/**
 * Throws for the first option that is unknown or has the wrong type, and ignores those that are `undefined`. In the
 * error, `subject` follows "options of". This runs on every send, so it allocates nothing for valid options.
 */
export type CheckOptions = <T>(subject: string, given: T | undefined, rules: Rules<T>, advice?: Advice) => void;

/** The caller supplies `refusal` to make the error, because each entry point has its own error class. */
export function optionChecker(refusal: (message: string) => Error): CheckOptions {
  return (subject, given, rules, advice) => {
    if (given === undefined) return;
    if (!record.accepts(given))
      throw refusal(`The options of ${subject} must be an object, not ${describeType(given)}.`);
    for (const name in given) {
      const value = given[name];
      if (value === undefined) continue;
      if (!Object.hasOwn(rules, name)) throw refusal(unknownOption(subject, name, Object.keys(rules), advice));
      const rule: Rule = rules[name as keyof typeof rules];
      if (!rule.accepts(value))
        throw refusal(
          `The option "${name}" of ${subject} must be ${rule.expected}, not ${describeValue(name, value)}.`,
        );
    }
  };
}

function unknownOption(subject: string, name: string, known: string[], advice: Advice = {}): string {
  const nearest = nearestName(name, known);
  const guess = nearest === undefined ? `The options are: ${known.join(', ')}.` : `Did you mean "${nearest}"?`;
  const wayOut = Object.hasOwn(advice, name) ? advice[name] : guess;
  return `Unknown option ${JSON.stringify(name.slice(0, 80))} of ${subject}. ${wayOut}`;
}

/** Says what kind of thing a value is, and nothing of its contents. */
export function describeType(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (value === '') return 'an empty string';
  if (Array.isArray(value)) return 'an array';
  if (typeof value !== 'object') return `a ${typeof value}`;
  const tag = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return tag === 'Object' ? 'an object' : `an instance of ${tag}`;
}

function describeValue(name: string, value: unknown): string {
  if (/^(url|tls|key|pfx|pass.*|session|ticketKeys)$/.test(name)) return describeType(value);
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value === 'string' && /^[\w.-]{1,20}$/.test(value)) return `the string '${value}'`;
  return describeType(value);
}
