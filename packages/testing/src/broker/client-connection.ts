import type { Socket } from 'node:net';
import { QUALIFIED_SUBSCRIPTIONS, TEST_BROKER_MANAGEMENT } from '@rhea-jms/client/brokers/generic/dialect';
import { IN_MEMORY } from '@rhea-jms/client/brokers/rabbitmq/dialect';
import { symbol } from '@rhea-jms/client/message/typed';
import { FrameSocket } from '../wire/frame-socket';
import type { Frame } from '../wire/frames';
import { Refusal } from '../wire/refusal';
import type { Composite, Fields } from '../wire/schema';
import { SessionWire } from '../wire/session-wire';
import { ClientSession } from './client-session';
import type { Destinations } from './destinations';
import { Handshake } from './handshake';
import type { ConnectionScope, Ending } from './link';
import type { BrokerSettings } from './options';
import type { VirtualHost } from './rabbitmq/virtual-host';
import type { NamedSubscriptions } from './subscriptions';
import { OpenTransactions } from './transactions';

const PRODUCT = 'rhea-jms-test-broker';
const MAX_FRAME_BYTES = 128 * 1024;
const SOLE_CONNECTION = 'sole-connection-for-container';
const offeredCapabilities = [
  SOLE_CONNECTION,
  'ANONYMOUS-RELAY',
  'SHARED-SUBS',
  'DELAYED_DELIVERY',
  QUALIFIED_SUBSCRIPTIONS,
  TEST_BROKER_MANAGEMENT,
];

/** The client picks its dialect by the product's name, and how it counts returns by the version. */
const likeRabbitMq = {
  channelMax: 63,
  offeredCapabilities: ['LINK_PAIR_V1_0', 'ANONYMOUS-RELAY', IN_MEMORY],
  properties: { product: `${PRODUCT} like RabbitMQ`, version: '4.2.5' },
};

/** What all connections share. */
export interface BrokerState {
  readonly settings: BrokerSettings;
  readonly destinations: Destinations;
  readonly subscriptions: NamedSubscriptions;
  readonly virtualHost: VirtualHost | undefined;
  readonly connections: Set<ClientConnection>;
}

/** The broker's end of a connection. A `Refusal` that no link has caught closes it. */
export class ClientConnection {
  readonly #broker: BrokerState;
  readonly #socket: FrameSocket;
  readonly #handshake: Handshake;
  readonly #sessions = new Map<number, ClientSession>();
  readonly #idleTimer: NodeJS.Timeout | undefined;
  /** Set once the client's open has been accepted. */
  #scope: ConnectionScope | undefined;
  #wantsSoleConnection = false;

  constructor(socket: Socket, broker: BrokerState) {
    const { users, idleTimeoutMs } = broker.settings;
    this.#broker = broker;
    this.#socket = new FrameSocket(socket, MAX_FRAME_BYTES, {
      frame: (frame) => this.#frameArrived(frame),
      failed: (refusal) => this.close(refusal),
      writable: () => {
        for (const session of this.#sessions.values()) session.resume();
      },
      closed: () => this.#release('lost'),
    });
    this.#handshake = new Handshake(this.#socket, users);
    broker.connections.add(this);
    if (idleTimeoutMs === undefined) return;
    const idle = new Refusal('amqp:resource-limit-exceeded', `The client sent nothing for ${idleTimeoutMs} ms.`);
    this.#idleTimer = setTimeout(() => this.close(idle), idleTimeoutMs);
    socket.on('data', () => broker.connections.has(this) && this.#idleTimer?.refresh());
  }

  /** Closes the connection from the broker's side, and tells the client why. */
  close({ error }: Refusal): void {
    if (this.#handshake.done) {
      if (!this.#scope) this.#sendOpen({ 'amqp:connection-establishment-failed': true });
      this.#socket.send({ type: 'close', error });
    }
    this.#socket.end();
    this.#release('lost');
  }

  drop(): void {
    this.#socket.destroy();
    this.#release('lost');
  }

  #frameArrived(frame: Frame): void {
    if (!this.#handshake.done) this.#handshake.frameArrived(frame);
    else if (frame.type === 'heartbeat') return;
    else if (this.#scope) this.#route(frame, this.#scope);
    else if (frame.type === 'open') this.#open(frame);
    else throw outOfPlace(frame);
  }

  #open(open: Composite<'open'>): void {
    const { containerId, desiredCapabilities = [] } = open;
    const { settings, destinations, subscriptions, virtualHost, connections } = this.#broker;
    virtualHost?.admit(open.hostname);
    this.#wantsSoleConnection = !virtualHost && desiredCapabilities.includes(SOLE_CONNECTION);
    for (const other of connections) {
      if (other.#scope?.containerId === containerId && (this.#wantsSoleConnection || other.#wantsSoleConnection)) {
        throw new Refusal('amqp:invalid-field', `The container id ${JSON.stringify(containerId)} is in use.`, {
          'invalid-field': symbol('container-id'),
        });
      }
    }
    this.#socket.honour(open);
    this.#scope = {
      containerId,
      user: this.#handshake.user,
      virtualHost,
      settings,
      destinations,
      subscriptions,
      transactions: new OpenTransactions(),
    };
    this.#sendOpen();
  }

  #sendOpen(properties?: Fields): void {
    const { idleTimeoutMs, like } = this.#broker.settings;
    const identity = like ? likeRabbitMq : { offeredCapabilities, properties: { product: PRODUCT } };
    this.#socket.send({
      type: 'open',
      containerId: PRODUCT,
      maxFrameSize: MAX_FRAME_BYTES,
      idleTimeOut: idleTimeoutMs && Math.floor(idleTimeoutMs / 2),
      ...identity,
      properties: { ...identity.properties, ...properties },
    });
  }

  #route(frame: Frame, scope: ConnectionScope): void {
    const { channel } = frame;
    switch (frame.type) {
      case 'begin':
        if (this.#sessions.has(channel) || frame.remoteChannel !== undefined) throw outOfPlace(frame);
        this.#sessions.set(channel, new ClientSession(new SessionWire(this.#socket, channel, frame), scope));
        break;
      case 'attach':
      case 'flow':
      case 'transfer':
      case 'disposition':
      case 'detach':
        this.#sessionOf(frame).frameArrived(frame);
        break;
      case 'end':
        this.#sessionOf(frame).end('ended');
        this.#sessions.delete(channel);
        this.#socket.send({ type: 'end' }, channel);
        break;
      case 'close':
        this.#socket.send({ type: 'close' });
        this.#socket.end();
        this.#release('ended');
        break;
      default:
        throw outOfPlace(frame);
    }
  }

  #sessionOf(frame: Frame): ClientSession {
    const session = this.#sessions.get(frame.channel);
    if (session) return session;
    throw outOfPlace(frame);
  }

  #release(ending: Ending): void {
    clearTimeout(this.#idleTimer);
    this.#broker.connections.delete(this);
    for (const session of this.#sessions.values()) session.end(ending);
    this.#sessions.clear();
    if (this.#scope) this.#broker.virtualHost?.connectionEnded(this.#scope);
  }
}

function outOfPlace({ type, channel }: Frame): Refusal {
  return new Refusal('amqp:illegal-state', `The ${type} frame on channel ${channel} is out of place.`);
}
