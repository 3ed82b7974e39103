import type { FrameOf } from '../wire/frames';
import { notModelled, Refusal } from '../wire/refusal';
import type { Composite } from '../wire/schema';
import type { SessionWire } from '../wire/session-wire';
import { ConsumerLink } from './consumer-link';
import { CoordinatorLink } from './coordinator-link';
import type { BrokerLink, ConnectionScope, Ending } from './link';
import { ProducerLink } from './producer-link';
import { rabbitMqLink } from './rabbitmq/links';

/** The broker's end of a session: it hands each frame to its link. */
export class ClientSession {
  readonly #wire: SessionWire;
  readonly #scope: ConnectionScope;
  /** A link keeps its handle until the client has detached it too. */
  readonly #links = new Map<number, BrokerLink>();

  constructor(wire: SessionWire, scope: ConnectionScope) {
    this.#wire = wire;
    this.#scope = scope;
    wire.sendBegin();
  }

  frameArrived(frame: FrameOf<'attach' | 'flow' | 'transfer' | 'disposition' | 'detach'>): void {
    switch (frame.type) {
      case 'attach':
        this.#attach(frame);
        break;
      case 'flow':
        this.#flow(frame);
        break;
      case 'transfer':
        this.#wire.transferArrived();
        guard(this.#link(frame.handle), (link) => link.transferArrived(frame));
        break;
      case 'disposition':
        // The broker settles each message as it arrives, so a sender's disposition changes nothing.
        if (frame.role === 'sender') break;
        for (const consumer of this.#consumers()) guard(consumer, (link) => link.dispositionArrived(frame));
        break;
      case 'detach':
        this.#link(frame.handle).detachArrived(frame);
        this.#links.delete(frame.handle);
    }
  }

  /** The session window or the socket has room again. */
  resume(): void {
    for (const consumer of this.#consumers()) consumer.resume();
  }

  end(ending: Ending): void {
    for (const link of this.#links.values()) link.end(ending);
  }

  #attach(attach: Composite<'attach'>): void {
    const { handle, role, target, unsettled } = attach;
    if (this.#links.has(handle)) throw new Refusal('amqp:session:handle-in-use', `Handle ${handle} is in use.`);
    const Kind = role === 'receiver' ? ConsumerLink : target?.type === 'coordinator' ? CoordinatorLink : ProducerLink;
    const link = this.#scope.virtualHost
      ? rabbitMqLink(attach, this.#wire, this.#scope)
      : new Kind(attach, this.#wire, this.#scope);
    this.#links.set(handle, link);
    try {
      if (unsettled instanceof Map && unsettled.size > 0) throw notModelled('link recovery');
      link.open();
    } catch (thrown) {
      link.refuse(Refusal.from(thrown, 'amqp:internal-error'));
    }
  }

  #flow(flow: Composite<'flow'>): void {
    const wasBlocked = !this.#wire.writable;
    this.#wire.flowArrived(flow);
    if (flow.handle !== undefined) guard(this.#link(flow.handle), (link) => link.flowArrived(flow));
    else if (flow.echo) this.#wire.sendFlow();
    if (wasBlocked) this.resume();
  }

  #link(handle: number): BrokerLink {
    const link = this.#links.get(handle);
    if (link) return link;
    throw new Refusal('amqp:session:unattached-handle', `Handle ${handle} is not attached.`);
  }

  *#consumers(): Generator<ConsumerLink> {
    for (const link of this.#links.values()) if (link instanceof ConsumerLink && !link.ended) yield link;
  }
}

function guard<Kind extends BrokerLink>(link: Kind, step: (link: Kind) => void): void {
  try {
    if (!link.ended) step(link);
  } catch (thrown) {
    link.close(Refusal.from(thrown, 'amqp:internal-error'));
  }
}
