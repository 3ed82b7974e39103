import { currentRequest, noteSend } from '../connection/running-listeners';
import type { Destination } from '../message/destination';
import type { MessageOptions } from './send-options';

/** Tells the message of the calling listener about a send, which may answer it or pass it on. */
export function noteAnswer(to: Destination, body: unknown, options: MessageOptions): void {
  currentRequest()?.[noteSend](
    to,
    options.replyTo ?? (options.keepHeaders ? (body as MessageOptions).replyTo : undefined),
    options.correlationId,
  );
}
