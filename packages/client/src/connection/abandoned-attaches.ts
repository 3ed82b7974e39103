import type { ReceivingLink } from '../amqp/receiving-link';
import type { SessionKeeper } from '../failover/session-keeper';

interface Abandoned {
  readonly sessionKeeper: SessionKeeper;
  readonly subscription: string | undefined;
}

/**
 * Links whose consumer closed before the broker had answered their attach. Until such a link is detached, Artemis
 * answers neither the end of its session nor another attach with its name.
 */
export class AbandonedAttaches {
  readonly #pending = new Map<Promise<unknown>, Abandoned>();

  /** Detaches the link as soon as it has attached. */
  add(attaching: Promise<ReceivingLink>, abandoned: Abandoned): void {
    const gone: Promise<unknown> = attaching
      .then((link) => link.detach())
      .catch(() => {})
      .then(() => this.#pending.delete(gone));
    this.#pending.set(gone, abandoned);
  }

  /** Resolves when the matching links are gone. The caller sets the deadline. */
  gone(matches: (abandoned: Abandoned) => boolean): Promise<unknown> {
    return Promise.all([...this.#pending].flatMap(([gone, abandoned]) => (matches(abandoned) ? gone : [])));
  }
}
