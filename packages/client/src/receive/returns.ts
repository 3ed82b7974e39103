import { errorText, returnCouldDrop } from '@rhea-jms/flow';
import { peekDelivery } from '../codec/decode-message';
import { JmsError } from '../message/errors';
import type { Incoming } from './incoming';
import type { Ledger } from './ledger';
import { copyAtCount, type Leaving, wayBack } from './policy';
import type { ReceiverLink } from './receiver-link';
import type { Settler } from './settler';

type Why = Parameters<typeof wayBack>[1];

/** Gives buffered messages back to the broker, so that no return is a message's last. */
export class Returns {
  #warned = false;

  constructor(
    private readonly link: ReceiverLink,
    private readonly ledger: Ledger,
    private readonly settler: Settler,
  ) {}

  /** Whether the message can go back now, and lose neither its count nor its place in an order. */
  isFree(incoming: Incoming): boolean {
    if (incoming.failures > 0 || this.ledger.isOrdered(incoming) || !incoming.canReturn) return false;
    return wayBack({ ...this.#leaving(incoming), state: 'unseen' }, 'stop', this.link.settings) === 'released';
  }

  /** Whether a copy at the tail of the queue would do as well as the message. */
  mayMove(incoming: Incoming): boolean {
    const { ledger, link } = this;
    // A plain consumer hands over in the queue's order, until a message fails.
    const unordered = incoming.group === undefined && !ledger.serial && (ledger.concurrent || incoming.failures > 0);
    return unordered && link.plan.mayHaveCompetitors && this.#canCopy(incoming);
  }

  /** Whether the broker has counted it so often that a crash or two could have it dropped. */
  isNearLimit(incoming: Incoming): boolean {
    return incoming.history.counted >= Math.max(1, copyAtCount(this.link.deliveryLimit)) && this.#canCopy(incoming);
  }

  /** Those of `messages` that may go, each with its way. A group stays whole, or its later messages could run first. */
  plan(messages: readonly Incoming[], why: Why): Map<Incoming, 'released' | 'failed' | 'copy'> {
    const { ledger, link } = this;
    const lineOf = (incoming: Incoming) => (ledger.serial && ledger.concurrent ? '' : incoming.group);
    const wayOf = (incoming: Incoming) =>
      incoming.canReturn || why === 'close' ? wayBack(this.#leaving(incoming), why, link.settings) : 'keep';
    const ways = messages.map((incoming) => [incoming, wayOf(incoming)] as const);
    // A close waits for its listeners anyway, and a message that then fails must go back ahead of its group.
    const running = why === 'close' ? ledger.select(({ stage, uses }) => stage !== 'settled' && uses > 0) : [];
    const staying = new Set([...running, ...ways.flatMap(([each, way]) => (way === 'keep' ? each : []))].map(lineOf));
    staying.delete(undefined);
    return new Map(ways.flatMap(([each, way]) => (way === 'keep' || staying.has(lineOf(each)) ? [] : [[each, way]])));
  }

  /** Only with no credit, or the messages come straight back. */
  carryOut(plan: ReturnType<Returns['plan']>): void {
    const { ledger, settler } = this;
    for (const [incoming, way] of plan) {
      if (way === 'copy') void this.copyToTail(incoming, () => ledger.requeue(incoming));
      else if (settler.settle(incoming, way) && incoming.left !== 'failed')
        ledger.totals[incoming.left === 'unacknowledged' ? 'failed' : 'released']++;
    }
    ledger.buffer.sweep();
  }

  /** The copy has the message's attempts, and none of the broker's count. */
  copyToTail(incoming: Incoming, refused: () => void): Promise<void> {
    const { link, ledger, settler } = this;
    ledger.suspend(incoming, 'waiting');
    const stays = (cause: unknown) => {
      if (incoming.isStale) settler.settle(incoming, 'released');
      if (incoming.settlement !== undefined) return;
      if (this.isNearLimit(incoming) && !this.#warned) {
        this.#warned = true;
        const problem = `${incoming.label} is near the delivery limit of its queue, and could not be replaced by a copy. Let this user send to that queue. ${errorText(cause)}`;
        link.runtime.report(new JmsError(problem, { ...incoming.identity, code: 'NEAR_DELIVERY_LIMIT', cause }));
      }
      incoming.uncopyable = true;
      refused();
    };
    return settler.track(settler.sendBack(incoming, 0).then(() => void ledger.totals.retried++, stays));
  }

  /** A copy would reset the count on which the broker's own policy rests. */
  #canCopy({ delivery, uncopyable, canReturn }: Incoming): boolean {
    return canReturn && delivery.bytes !== undefined && !uncopyable && this.link.settings.deadLetter !== 'broker';
  }

  #leaving(incoming: Incoming): Leaving {
    const { dialect, deliveryLimit } = this.link;
    const { delivery, left, history } = incoming;
    return {
      state: left === undefined || left === 'excused' ? 'unseen' : left,
      counted: dialect.hidesCountOf?.(delivery) ? undefined : history.counted,
      everyReturnCounts: returnCouldDrop(dialect.traits, 0, (key) => peekDelivery(delivery.head).annotation(key)),
      deliveryLimit,
      copy: this.mayMove(incoming) ? 'harmless' : this.#canCopy(incoming) ? 'reorders' : 'impossible',
    };
  }
}
