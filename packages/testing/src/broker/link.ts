import type { FrameOf } from '../wire/frames';
import type { Refusal } from '../wire/refusal';
import type { Composite, FieldsOf } from '../wire/schema';
import type { SessionWire } from '../wire/session-wire';
import type { Destinations } from './destinations';
import type { BrokerSettings } from './options';
import type { VirtualHost } from './rabbitmq/virtual-host';
import type { NamedSubscriptions } from './subscriptions';
import type { OpenTransactions } from './transactions';

/** What the links of one connection share. It also stands for the connection as the owner of temporary destinations. */
export interface ConnectionScope {
  readonly containerId: string;
  /** Who logged in. */
  readonly user: string;
  /** Set with `like: 'rabbitmq'`, where it is used instead of `destinations` and `subscriptions`. */
  readonly virtualHost: VirtualHost | undefined;
  readonly settings: BrokerSettings;
  readonly destinations: Destinations;
  readonly subscriptions: NamedSubscriptions;
  readonly transactions: OpenTransactions;
}

/** How a link ended: by a closing detach, by another detach, with an orderly end of its session, or with its socket. */
export type Ending = 'closed' | 'detached' | 'ended' | 'lost';

/** The broker's end of a link. A method that throws a `Refusal` gets the link closed with it. */
export abstract class BrokerLink {
  #ended = false;

  constructor(
    protected readonly attach: Composite<'attach'>,
    protected readonly wire: SessionWire,
    protected readonly scope: ConnectionScope,
  ) {}

  /** Once the link has ended, the client's frames for it are ignored. */
  get ended(): boolean {
    return this.#ended;
  }

  /** Answers the attach, or throws before anything is sent. */
  abstract open(): void;
  abstract flowArrived(flow: Composite<'flow'>): void;
  abstract transferArrived(transfer: FrameOf<'transfer'>): void;
  /** Releases what the link holds. Returns an error if a close could not do all that it should, such as unsubscribe. */
  protected abstract release(ending: Ending): Refusal | undefined;

  /** Answers the attach with no terminus, and then says why. */
  refuse(refusal: Refusal): void {
    const { role, source, target } = this.attach;
    this.answerAttach(role === 'sender' ? { source } : { target });
    this.close(refusal);
  }

  close(refusal: Refusal): void {
    if (this.#ended) return;
    this.end('detached');
    this.wire.send({ type: 'detach', handle: this.attach.handle, closed: true, error: refusal.error });
  }

  detachArrived({ handle, closed }: Composite<'detach'>): void {
    if (this.#ended) return;
    const refusal = this.end(closed ? 'closed' : 'detached');
    this.wire.send({ type: 'detach', handle, closed, error: refusal?.error });
  }

  end(ending: Ending): Refusal | undefined {
    if (this.#ended) return undefined;
    this.#ended = true;
    this.wire.forget(this.attach.handle);
    return this.release(ending);
  }

  protected answerAttach(fields: Partial<FieldsOf<'attach'>>): void {
    const { name, handle, role, sndSettleMode } = this.attach;
    const ours =
      role === 'sender' ? { role: 'receiver' as const } : { role: 'sender' as const, initialDeliveryCount: 0 };
    this.wire.send({ type: 'attach', name, handle, sndSettleMode, ...ours, ...fields });
  }
}
