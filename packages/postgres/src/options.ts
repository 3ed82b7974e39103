import { ConfigurationError } from 'rhea-jms';

/** For each option: what completes "must be …", and the test of it. */
export type Rules<Options> = Record<keyof Options, readonly [expected: string, accepts: (value: unknown) => boolean]>;

export function checkOptions<Options extends object>(subject: string, given: Options, rules: Rules<Options>): void {
  if (typeof given !== 'object' || given === null)
    throw new ConfigurationError(`The options of ${subject} must be an object.`);
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      const known = Object.keys(rules).join(', ');
      throw new ConfigurationError(`Unknown option ${JSON.stringify(name)} of ${subject}. The options are: ${known}.`);
    }
    const [expected, accepts] = rules[name as keyof Options];
    if (!accepts(value)) throw new ConfigurationError(`The option "${name}" of ${subject} must be ${expected}.`);
  }
}
