/**
 * The client's only contact with rhea, which keeps the state of the connection, its sessions and links, and writes
 * their frames. rhea's decoder has no limits, so it gets only the fields that its state needs, and never sees a flow,
 * transfer or disposition. Every change here affects one instance, never a prototype.
 */
import { EventEmitter } from 'node:events';
import rhea from 'rhea';
import {
  Connection as PromisedConnection,
  Container as PromisedContainer,
  type Session as PromisedSession,
} from 'rhea-promise';
import { encodeValue } from '../codec/value';
import { type AmqpValue, uint, ushort } from '../message/typed';
import { SESSION_WINDOW } from './frame-writer';
import { AMQP_HEADER, frameOf } from './login';
import { Type } from './performatives';

interface RheaLink {
  readonly local: { readonly handle: number; readonly attach: Record<string, unknown> };
  attach(): void;
  detach(): void;
  close(): void;
}

interface RheaSession {
  readonly local: { readonly channel: number; readonly handles: object; readonly begin: Record<string, unknown> };
  _write_flow(): void;
  create_sender(name: string, options: object): RheaLink;
  create_receiver(name: string, options: object): RheaLink;
}

interface RheaConnection extends EventEmitter {
  readonly local_channel_map: object;
  socket_ready: boolean;
  create_session(): RheaSession;
  idle(): void;
}

export interface OpenFields {
  readonly container_id: string;
  readonly hostname: string;
  readonly max_frame_size: number;
  readonly channel_max: number | undefined;
  readonly idle_time_out: number | undefined;
  readonly desired_capabilities: string[];
  readonly properties: Record<string, string>;
}

export interface AttachFields {
  readonly name: string;
  readonly presettled: boolean;
  readonly source: AmqpValue;
  readonly target: AmqpValue;
  readonly desiredCapabilities: readonly string[] | undefined;
  readonly properties: Readonly<Record<string, AmqpValue>> | undefined;
}

export interface EngineLink {
  readonly handle: number;
  detach(closed: boolean): void;
  peerAttached(): void;
  /** Call `detach` first, or rhea answers by closing. */
  peerDetached(): void;
}

export interface EngineSession {
  readonly channel: number;
  nextHandle(): number;
  attach(receiving: boolean, fields: AttachFields): EngineLink;
  /** Ends the session now, or as soon as the broker has begun it. */
  end(): void;
  peerBegan(): void;
  peerEnded(): void;
}

/** We set our own deadlines, so rhea-promise gets the longest timeout that a timer allows. */
const NO_TIMEOUT_SECONDS = 2_147_483;
const MAX_TIMER_MS = 2 ** 31 - 1;

export class RheaEngine {
  readonly #socket = new EventEmitter();
  readonly #connection: RheaConnection;
  readonly #promised: PromisedConnection;
  readonly #waits = new Set<AbortController>();
  #newestSession: RheaSession | undefined;
  #linkCount = 0;
  #reading = false;
  #stopped = false;

  constructor(fields: OpenFields, write: (frame: Buffer) => void, fail: (cause: unknown) => void) {
    const socket = Object.assign(this.#socket, {
      // The header went out with the login.
      write: (bytes: Buffer) => bytes.equals(AMQP_HEADER) || write(bytes),
      end: () => {},
    });
    const connect = (_port: unknown, _host: unknown, _options: unknown, connected: () => void) => {
      process.nextTick(() => this.#stopped || connected());
      return socket;
    };
    const container = rhea.create_container();
    const options = { ...fields, reconnect: false, connection_details: () => ({ connect }) };
    const rheaConnection = container.create_connection(options as never);
    this.#promised = new PromisedConnection({
      rheaConnection,
      container: new PromisedContainer({ createdInstance: container } as never),
      operationTimeoutInSeconds: NO_TIMEOUT_SECONDS,
    } as never);
    container.on('error', fail);
    (this.#promised as EventEmitter).on('error', fail).on('protocol_error', fail);
    const connection = rheaConnection.setMaxListeners(0) as unknown as RheaConnection;
    this.#connection = connection;
    // Turn off rhea's idle check. It misses a stall in the middle of a frame, and does not see all frames.
    connection.idle = () => {};
    const createSession = connection.create_session.bind(connection);
    connection.create_session = () => {
      const session = createSession();
      session._write_flow = () => {};
      Object.assign(session.local.begin, { incoming_window: SESSION_WINDOW, outgoing_window: SESSION_WINDOW });
      this.#newestSession = session;
      return session;
    };
  }

  open(): void {
    this.#start((abortSignal) => this.#promised.open({ abortSignal }));
    this.#read(AMQP_HEADER);
  }

  close(): void {
    this.#start((abortSignal) => this.#promised.close({ abortSignal }));
  }

  /** rhea sends heartbeats at half of the broker's idle timeout. */
  peerOpened(idleTimeoutMs: number): void {
    this.#feed(0, Type.open, ['', null, null, null, uint(Math.min(idleTimeoutMs, MAX_TIMER_MS))]);
  }

  nextChannel(): number {
    return lowestFree(this.#connection.local_channel_map);
  }

  begin(): EngineSession {
    let promised: PromisedSession | undefined;
    let ending = false;
    const end = () => {
      ending = true;
      const begun = promised;
      if (begun) this.#start((abortSignal) => begun.close({ abortSignal }));
    };
    this.#start(async (abortSignal) => {
      promised = await this.#promised.createSession({ abortSignal });
      if (ending) end();
    });
    const session = this.#newestSession as RheaSession;
    this.#newestSession = undefined;
    const { channel } = session.local;
    return {
      channel,
      end,
      nextHandle: () => lowestFree(session.local.handles),
      attach: (receiving, fields) => this.#attach(session, receiving, fields),
      peerBegan: () => this.#feed(channel, Type.begin, [ushort(channel), uint(0), uint(0), uint(0)]),
      peerEnded: () => this.#feed(channel, Type.end, []),
    };
  }

  /** Ends rhea's timers and waits. */
  stop(): void {
    this.#stopped = true;
    // rhea sets its timers again at the end of a read, so this must wait until the read is over.
    if (this.#reading) return;
    for (const wait of this.#waits) wait.abort();
    this.#socket.emit('end');
    this.#connection.socket_ready = false;
  }

  #attach(session: RheaSession, receiving: boolean, fields: AttachFields): EngineLink {
    // rhea finds links by name alone, but the two links of a management pair share a name. So each gets an alias.
    const alias = `link-${++this.#linkCount}`;
    const link = receiving
      ? session.create_receiver(alias, { credit_window: 0, autoaccept: false })
      : session.create_sender(alias, {});
    const { properties, desiredCapabilities } = fields;
    Object.assign(link.local.attach, {
      name: fields.name,
      snd_settle_mode: fields.presettled ? 1 : 0,
      source: toRhea(fields.source),
      target: toRhea(fields.target),
      desired_capabilities: desiredCapabilities?.length ? desiredCapabilities : undefined,
      properties:
        properties && Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, toRhea(value)])),
    });
    link.attach();
    const { handle } = link.local;
    const { channel } = session.local;
    return {
      handle,
      detach: (closed) => (closed ? link.close() : link.detach()),
      peerAttached: () => this.#feed(channel, Type.attach, [alias, uint(handle), !receiving]),
      peerDetached: () => this.#feed(channel, Type.detach, [uint(handle)]),
    };
  }

  /**
   * The result is ignored, because the caller reads the broker's frames itself and learns it before rhea-promise does.
   */
  #start(operation: (signal: AbortSignal) => Promise<unknown>): void {
    if (this.#stopped) return;
    const wait = new AbortController();
    const forget = () => this.#waits.delete(wait);
    this.#waits.add(wait);
    operation(wait.signal).then(forget, forget);
  }

  #feed(channel: number, type: number, fields: AmqpValue[]): void {
    this.#read(frameOf('amqp', channel, type, fields));
  }

  #read(bytes: Buffer): void {
    if (this.#stopped) return;
    this.#reading = true;
    this.#socket.emit('data', bytes);
    this.#reading = false;
    if (this.#stopped) this.stop();
  }
}

function toRhea(value: AmqpValue): unknown {
  const { Reader } = rhea.types as unknown as { Reader: new (bytes: Buffer) => { read(): unknown } };
  return new Reader(encodeValue(value)).read();
}

function lowestFree(taken: object): number {
  let number = 0;
  while (number in taken) number++;
  return number;
}
