import { describeType } from './option-checker';
import { record } from './option-rules';

/** Throws if a public function was given more arguments than it takes. An `undefined` argument does not count. */
export type CheckArguments = (call: string, given: IArguments, takes: number) => void;

/** The caller supplies `refusal` to make the error, because each entry point has its own error class. */
export function argumentChecker(refusal: (message: string) => Error): CheckArguments {
  function checkSurplus(call: string, given: unknown[], takes: number): void {
    const surplus = given.slice(takes).find((value) => value !== undefined);
    if (surplus === undefined || isCallback(given)) return;
    const limit = takes === 0 ? 'no arguments' : `only ${takes} argument${takes === 1 ? '' : 's'}`;
    throw refusal(`${call} takes ${limit}, so it would ignore ${describeSurplus(surplus)}.`);
  }
  return (call, given, takes) => {
    if (given.length > takes) checkSurplus(call, [...given], takes);
  };
}

/** Whether these are the arguments that Node gives to a signal handler, an abort listener or the callback of `map`. */
function isCallback([first, second, third]: unknown[]): boolean {
  if (typeof first === 'string' && /^SIG[A-Z\d]+$/.test(first)) return true;
  return first instanceof Event || (typeof second === 'number' && Array.isArray(third));
}

function describeSurplus(value: unknown): string {
  const [option] = record.accepts(value) ? Object.keys(value as object) : [];
  return option === undefined ? describeType(value) : `the option ${JSON.stringify(option.slice(0, 80))}`;
}
