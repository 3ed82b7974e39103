import type { Composite, Fields } from './schema';

/** Thrown to refuse something. Whoever catches it tells the client, in a rejection, a detach or a close. */
export class Refusal extends Error {
  readonly error: Composite<'error'>;

  constructor(condition: string, description: string, info?: Fields) {
    super(description);
    this.error = { type: 'error', condition, description, info };
  }

  /** Returns a `Refusal` unchanged, and wraps any other exception in one with `condition`. */
  static from(thrown: unknown, condition: string): Refusal {
    if (thrown instanceof Refusal) return thrown;
    return new Refusal(condition, thrown instanceof Error ? thrown.message : String(thrown));
  }
}

/** Refuses a feature that the test broker lacks. */
export function notModelled(feature: string): Refusal {
  return new Refusal('amqp:not-implemented', `The test broker does not model ${feature}.`);
}
