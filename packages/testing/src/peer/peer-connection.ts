import type { Socket } from 'node:net';
import { FrameSocket } from '../wire/frame-socket';
import { type Frame, type FrameOf, protocolHeaders } from '../wire/frames';
import type { IncomingDelivery } from '../wire/incoming-transfers';
import { saslCodes } from '../wire/sasl';
import type { FieldsOf, Performative, PerformativeName } from '../wire/schema';
import { SessionWire } from '../wire/session-wire';
import { type PeerError, PeerLink } from './peer-link';

export interface PeerDefaults {
  /** Replaces fields of the peer's open, such as `properties` and `offeredCapabilities`. */
  readonly open?: Partial<FieldsOf<'open'>>;
  /** Default: PLAIN and ANONYMOUS. Every login is admitted. */
  readonly mechanisms?: readonly string[];
  /** The credit of a client's sender, which is renewed as it is used. Default: 1000. */
  readonly credit?: number;
  /** The first transfer id and delivery id of each session. Default: 0. */
  readonly firstId?: number;
}

/** A frame from the client, and what it concerns. */
export interface Exchange<Type extends Frame['type'] = Frame['type']> {
  readonly frame: FrameOf<Type>;
  readonly connection: PeerConnection;
  readonly session: SessionWire | undefined;
  readonly link: PeerLink | undefined;
  /** Set on the transfer that completes it. */
  readonly delivery: IncomingDelivery | undefined;
  /** Gives the default answer, now or later. The fields replace those of an open, begin, attach or SASL answer. */
  answer(fields?: AnswerFields): void;
}

type AnswerFields = Partial<{ [Name in PerformativeName]: FieldsOf<Name> }[PerformativeName]>;

export interface PeerListener {
  exchange(exchange: Exchange): void;
  /** The client's bytes were bad, or the script threw. The socket has been destroyed. */
  failed(error: Error): void;
}

/** The peer's end of a connection. */
export class PeerConnection {
  /** Resolves once the socket has closed. */
  readonly closed: Promise<void>;
  readonly sessions = new Map<number, SessionWire>();
  /** Every link that the client has attached, oldest first. */
  readonly links: PeerLink[] = [];
  readonly #socket: FrameSocket;
  readonly #defaults: PeerDefaults;
  readonly #attached = new Map<string, PeerLink>();
  /** The sessions that the peer has ended, whose end from the client needs no answer. */
  readonly #ended = new WeakSet<SessionWire>();
  #closeSent = false;

  constructor(socket: Socket, defaults: PeerDefaults, listener: PeerListener) {
    this.#defaults = defaults;
    this.closed = new Promise((resolve) => socket.on('close', () => resolve()));
    this.#socket = new FrameSocket(socket, defaults.open?.maxFrameSize ?? Infinity, {
      frame: (frame) => listener.exchange(this.#track(frame)),
      failed: (error) => {
        this.destroy();
        listener.failed(error);
      },
      writable() {},
      closed() {},
    });
  }

  /** Sends any frame, without updating credit or delivery counts. */
  send(performative: Performative, channel = 0, payload?: Uint8Array): void {
    this.#socket.send(performative, channel, payload);
  }

  write(bytes: Uint8Array): void {
    this.#socket.write(bytes);
  }

  endSession(channel: number, error?: PeerError): void {
    const session = this.sessions.get(channel);
    if (session) this.#ended.add(session);
    this.send({ type: 'end', error: error && { type: 'error', ...error } }, channel);
  }

  close(error?: PeerError): void {
    this.#closeSent = true;
    this.stopHeartbeats();
    this.send({ type: 'close', error: error && { type: 'error', ...error } });
  }

  stopHeartbeats(): void {
    this.#socket.stopHeartbeats();
  }

  /** Drops the socket, after what has been sent. */
  destroy(): void {
    this.#socket.destroy();
  }

  /** Keeps the counts right, whatever the script then does with the frame. */
  #track(frame: Frame): Exchange {
    const { channel } = frame;
    if (frame.type === 'begin') {
      this.sessions.set(channel, new SessionWire(this.#socket, channel, frame, this.#defaults.firstId));
    }
    const session = this.sessions.get(channel);
    const key = 'handle' in frame ? `${channel}/${frame.handle}` : '';
    if (session && frame.type === 'attach') {
      const attached = new PeerLink(frame, session);
      this.links.push(attached);
      this.#attached.set(key, attached);
    }
    const link = this.#attached.get(key);
    if (frame.type === 'flow') {
      session?.flowArrived(frame);
      link?.flowArrived(frame);
    }
    if (frame.type === 'transfer') session?.transferArrived();
    const delivery = frame.type === 'transfer' ? link?.transferArrived(frame) : undefined;
    const exchange: Exchange = {
      frame,
      connection: this,
      session,
      link,
      delivery,
      answer: (fields) => (link ? this.#answerOnLink(exchange, link, fields) : this.#answer(exchange, fields)),
    };
    return exchange;
  }

  #answer({ frame, session }: Exchange, fields: object | undefined): void {
    const { open, mechanisms = ['PLAIN', 'ANONYMOUS'] } = this.#defaults;
    switch (frame.type) {
      case 'protocol-header':
        this.write(protocolHeaders[frame.protocol === 'amqp' ? 'amqp' : 'sasl']);
        if (frame.protocol === 'sasl') this.send({ type: 'sasl-mechanisms', mechanisms, ...fields });
        if (frame.protocol === 'unknown') this.#socket.end();
        break;
      case 'sasl-init':
      case 'sasl-response':
        this.send({ type: 'sasl-outcome', code: saslCodes.ok, ...fields });
        break;
      case 'open':
        this.#socket.honour(frame);
        this.send({ type: 'open', containerId: 'scripted-peer', ...open, ...fields });
        break;
      case 'begin':
        session?.sendBegin(fields);
        break;
      case 'flow':
        if (frame.echo) session?.sendFlow();
        break;
      case 'end':
        if (session && !this.#ended.has(session)) this.endSession(frame.channel);
        break;
      case 'close':
        if (!this.#closeSent) this.close();
        this.#socket.end();
    }
  }

  #answerOnLink({ frame, delivery }: Exchange, link: PeerLink, fields: object | undefined): void {
    if (link.detached || this.#ended.has(link.wire)) return;
    const { credit = 1000 } = this.#defaults;
    const clientSends = link.attach.role === 'sender';
    if (frame.type === 'attach') {
      link.sendAttach(fields);
      if (clientSends && credit > 0) link.grant(credit);
    } else if (frame.type === 'detach') {
      link.detach(undefined, frame.closed ?? false);
    } else if (frame.type === 'flow' && !clientSends) {
      if (frame.drain) link.answerDrain();
      else if (frame.echo) link.sendFlow();
    } else if (delivery) {
      if (!delivery.settled && !delivery.aborted) link.settle(delivery.deliveryId);
      if (credit > 0 && link.deliveries.length % Math.ceil(credit / 2) === 0) link.grant(credit);
    }
  }
}
