import { decodeAsBytes, decodeMessage } from '../codec/decode-message';
import type { Runtime } from '../connection/runtime';
import { MessageFormatError } from '../message/errors';
import { countAttempts } from './attempts';
import type { Incoming } from './ledger';
import type { SourceLink } from './receiver-link';

/** Decodes a source's messages when they are needed. Until then they stay as bytes, which take less memory. */
export class Decoder {
  readonly #runtime: Runtime;
  readonly #link: SourceLink;
  /** The ids of what the application had when the link was lost. Artemis may send these again with no mark. */
  #seenOnLostLink = new Set<string>();

  constructor(runtime: Runtime, link: SourceLink) {
    this.#runtime = runtime;
    this.#link = link;
  }

  /** Decodes the message and counts its attempts, unless that has been done. */
  read(incoming: Incoming): Incoming {
    if (incoming.isRead) return incoming;
    incoming.isRead = true;
    this.decode(incoming);
    countAttempts(incoming, this.#runtime, this.#link.plan);
    const wasSeen = this.#seenOnLostLink.size > 0 && this.#seenOnLostLink.delete(incoming.content.messageId ?? '');
    incoming.redelivered ||= wasSeen;
    return incoming;
  }

  /** Sets the message's `content`. If it is `unreadable`, that is as much as could be read, with the body as bytes. */
  decode(incoming: Incoming): void {
    const { settings, failover } = this.#runtime;
    const { bytes, head } = incoming.delivery;
    const { format } = incoming.origin.request.destination;
    const reading = { format, conventions: failover.dialect.conventions, maxBodyBytes: settings.maxMessageBytes };
    let cause: unknown;
    try {
      if (bytes !== undefined) {
        incoming.content = decodeMessage(bytes, settings.longs, reading);
        return;
      }
    } catch (error) {
      cause = error;
    }
    incoming.content = decodeAsBytes(head, settings.longs, reading);
    const { label, identity } = incoming;
    incoming.unreadable =
      bytes === undefined
        ? new MessageFormatError(`${label} is larger than maxMessageBytes (${settings.maxMessageBytes}).`, {
            ...identity,
            code: 'MESSAGE_TOO_LARGE',
          })
        : new MessageFormatError(`${label} cannot be read. ${(cause as Error).message}`, { ...identity, cause });
  }

  /** The application had these messages when their link was lost. */
  linkLostWith(seen: readonly Incoming[]): void {
    if (seen.length > 0) this.#seenOnLostLink = new Set(seen.flatMap(({ content }) => content.messageId ?? []));
  }
}
