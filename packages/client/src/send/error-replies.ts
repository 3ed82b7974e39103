/** How a responder that gives a request up tells the requestor. Both annotations are a stored format. */
import { errorText } from '@rhea-jms/flow';
import { destinationNamed } from '../brokers/naming';
import type { Runtime } from '../connection/runtime';
import { contentOf, type MessageContent } from '../message/content';
import { type Destination, describeDestination } from '../message/destination';
import { RemoteError } from '../message/errors';
import { producerOf } from './copies';
import { copySessionOf } from './copy-session';

/**
 * On a request: the reply address that understands error replies. Other clients would mistake one for a success, so
 * none is sent if the request was forwarded with a different `replyTo`.
 */
export const ERRORS_TO = 'x-opt-rhea-jms-errors-to';
/** On a reply: the text of the error for which its request was given up. */
const ERROR = 'x-opt-rhea-jms-error';

export function awaitsErrorReply(request: MessageContent): boolean {
  const address = request.annotation(ERRORS_TO);
  return address !== undefined && address === request.replyTo;
}

/** Never rejects. If the reply cannot be sent, the requestor has either gone or will time out. */
export async function sendErrorReply(runtime: Runtime, request: MessageContent, error: unknown): Promise<void> {
  try {
    const address = request.replyTo as string;
    const usual = destinationNamed(address, 'temporary-queue');
    const replyTo = runtime.failover.dialect.destinationAt(address, 'temporary-queue', usual);
    await producerOf(copySessionOf(runtime, false)).send(replyTo, null, {
      correlationId: request.correlationId ?? request.messageId,
      persistent: false,
      annotations: { [ERROR]: errorText(error) ?? 'It gave no reason.' },
    });
  } catch {}
}

/** `destination` is where the request was sent. */
export function errorIn(
  reply: { readonly [contentOf]: MessageContent },
  destination: Destination,
  messageId: string,
): RemoteError | undefined {
  const text = reply[contentOf].annotation(ERROR);
  if (typeof text !== 'string') return undefined;
  const problem = `The responder of ${describeDestination(destination)} gave the request up: ${errorText(text)}`;
  return new RemoteError(problem, { messageId, destination });
}
