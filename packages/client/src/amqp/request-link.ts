import { type Deferred, deferred } from '../async/deferred';
import type { Payload } from '../codec/payload';
import type { Outcome } from './outcomes';
import type { SendingLink } from './sending-link';

export interface LinkRequest {
  /** Rejects if the link ends first. The caller sets the deadline. */
  readonly outcome: Promise<Outcome>;
  /** Whether the broker may have got it. */
  written: boolean;
}

interface Entry extends LinkRequest {
  readonly bytes: Payload;
  readonly result: Deferred<Outcome>;
}

/** Sends the client's own few messages, in order and as credit allows. */
export class RequestLink {
  readonly link: SendingLink;
  readonly #unanswered = new Set<Entry>();

  constructor(link: SendingLink) {
    this.link = link;
    link.onSendable = () => this.#write();
    link.watch(({ error }) => {
      for (const entry of this.#unanswered) entry.result.reject(error);
    });
  }

  send(bytes: Payload): LinkRequest {
    const result = deferred<Outcome>();
    const entry = { bytes, result, outcome: result.promise, written: false };
    if (this.link.end) result.reject(this.link.end.error);
    else this.#unanswered.add(entry);
    this.#write();
    return entry;
  }

  #write(): void {
    for (const entry of this.#unanswered) {
      if (entry.written) continue;
      if (this.link.obstacle !== undefined) return;
      entry.written = true;
      const settled = (outcome: Outcome) => {
        this.#unanswered.delete(entry);
        entry.result.resolve(outcome);
      };
      const { presettled } = this.link.spec;
      this.link.send(entry.bytes, undefined, presettled ? undefined : { sentOn: undefined, settled });
      if (presettled) settled({ kind: 'none' });
    }
  }
}
