import { decodeMessage } from '../../codec/decode-message';
import type { SourcePlan } from '../../dialect/dialect';
import { describeDestination } from '../../message/destination';
import { MessageFormatError } from '../../message/errors';
import type { ConsumerSettings } from '../../options/settings';
import type { Runtime } from '../runtime';
import { checkBody } from '../schema';
import type { Incoming } from './ledger';

/** Why a message may not reach the application. */
export type Objection = 'unwanted' | 'expired' | 'exhausted' | MessageFormatError;

/** Decodes the message and judges it. A promise is a schema at work: ask again when it has resolved. */
export function screen(
  incoming: Incoming,
  runtime: Runtime,
  plan: SourcePlan,
  { redelivery }: ConsumerSettings,
): 'deliver' | Objection | Promise<unknown> {
  const { destination, browse } = incoming.origin.request;
  decode(incoming, runtime);
  if (incoming.unreadable) return incoming.unreadable;
  countAttempts(incoming, runtime, plan);
  if (plan.wanted?.(incoming.content) === false) return 'unwanted';
  if (!browse) {
    const { expiration } = incoming;
    if (expiration > 0 && Date.now() > expiration) return 'expired';
    if (incoming.attempt > redelivery.maxAttempts) return 'exhausted';
  }
  if (destination.schema === undefined) return 'deliver';
  const checked = incoming.checked ?? checkBody(destination.schema, incoming.content.body, destination);
  if (checked instanceof Promise) return checked.then((result) => Object.assign(incoming, { checked: result }));
  incoming.checked = checked;
  return checked instanceof MessageFormatError ? checked : 'deliver';
}

/** Sets the message's `content`, or else why it is `unreadable`. */
export function decode(incoming: Incoming, { settings, failover }: Runtime): void {
  if (incoming.content !== undefined || incoming.unreadable !== undefined) return;
  const { bytes } = incoming.delivery;
  const which = () => `A message from ${describeDestination(incoming.origin.request.destination)}`;
  const { format } = incoming.origin.request.destination;
  const reading = { format, conventions: failover.dialect.conventions, maxBodyBytes: settings.maxMessageBytes };
  try {
    if (bytes !== undefined) incoming.content = decodeMessage(bytes, settings.longs, reading);
    else {
      const problem = `${which()} is larger than maxMessageBytes (${settings.maxMessageBytes}).`;
      incoming.unreadable = new MessageFormatError(problem, { code: 'MESSAGE_TOO_LARGE' });
    }
  } catch (cause) {
    incoming.unreadable = new MessageFormatError(`${which()} cannot be read. ${(cause as Error).message}`, { cause });
  }
}

function countAttempts(incoming: Incoming, { failover, failureCounts }: Runtime, plan: SourcePlan): void {
  const { failedDeliveries = 0 } = incoming.content;
  const returned = failover.dialect.wasReturned(incoming.content) && !plan.isStream;
  const countedHere = returned && !failureCounts.empty ? failureCounts.get(incoming.key) : 0;
  incoming.attempt = Math.max(failedDeliveries, countedHere) + incoming.localFailures + 1;
  incoming.redelivered = returned || incoming.attempt > 1;
}
