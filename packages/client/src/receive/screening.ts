import { withDeadline } from '../async/deadline';
import type { SourcePlan } from '../brokers/dialect';
import type { Runtime } from '../connection/runtime';
import { describeDestination, type StandardSchema } from '../message/destination';
import { about, MessageFormatError } from '../message/errors';
import type { ConsumerSettings } from '../options/settings';
import { type Checked, checkBody } from '../send/schema';
import { isDeadLetter } from './attempts';
import type { Incoming } from './ledger';

/** Why a message may not reach the application. */
export type Objection = 'unwanted' | 'expired' | MessageFormatError;

/** Judges a decoded message. A promise is a schema at work: ask again when it has resolved. */
export function screen(
  incoming: Incoming,
  runtime: Runtime,
  plan: SourcePlan,
  settings: ConsumerSettings,
): 'deliver' | Objection | Promise<unknown> {
  const { destination, browse } = incoming.origin.request;
  const { content, unreadable, delivery } = incoming;
  if (plan.wanted?.(content) === false) return 'unwanted';
  if (unreadable) return delivery.bytes && (browse || isDeadLetter(incoming)) ? 'deliver' : unreadable;
  if (!browse && hasExpired(incoming) && !isDeadLetter(incoming)) return 'expired';
  if (destination.schema === undefined) return 'deliver';
  const timeoutMs = settings.listenerTimeoutMs ?? runtime.settings.drainTimeoutMs;
  const checked = incoming.checked ?? check(incoming, destination.schema, timeoutMs);
  if (checked instanceof Promise) return checked.then((result) => Object.assign(incoming, { checked: result }));
  incoming.checked = checked;
  if (!(checked instanceof MessageFormatError)) return 'deliver';
  if (!isDeadLetter(incoming)) return about(checked, incoming.identity);
  incoming.checked = { value: content.body };
  return 'deliver';
}

/** Only the time since its arrival counts, since the sender's clock may differ from this machine's. */
function hasExpired({ content, arrivedAt }: Incoming): boolean {
  const { timeToLiveMs, absoluteExpiryTime, timestamp } = content;
  const lifetimeMs = timeToLiveMs || (absoluteExpiryTime && timestamp ? absoluteExpiryTime - timestamp : 0);
  return lifetimeMs > 0 && Date.now() - arrivedAt > lifetimeMs;
}

function check({ content, origin }: Incoming, schema: StandardSchema, timeoutMs: number): Checked | Promise<Checked> {
  const { destination } = origin.request;
  const checked = checkBody(schema, content.body, destination);
  if (!(checked instanceof Promise)) return checked;
  return withDeadline(
    checked,
    timeoutMs,
    () => `The schema of ${describeDestination(destination)} gave no answer`,
  ).catch((cause: Error) => new MessageFormatError(cause.message, { code: 'SCHEMA_MISMATCH', cause }));
}
