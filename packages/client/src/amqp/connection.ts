import type { Duplex } from 'node:stream';
import { abortable } from '../async/abort';
import { type Deadline, withDeadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import { hostnameFor, mayWantBareVhost } from '../brokers/detect';
import type { PeerInfo } from '../brokers/link-spec';
import { copyOf } from '../codec/byte-reader';
import { decodeValue } from '../codec/value';
import { ConnectionError, type JmsError, ResourceAllocationError, TimeoutError } from '../message/errors';
import type { AmqpValue } from '../message/typed';
import type { ConnectionSettings, Endpoint } from '../options/settings';
import { closeErrorFor, conditionOf, explain } from './conditions';
import { FrameSplitter } from './frame-splitter';
import { traceFrames, tracing } from './frame-trace';
import { FrameWriter } from './frame-writer';
import { type Attempt, loggedInSocket } from './logged-in-socket';
import { expectAmqpHeader, frameOf, passwordOf } from './login';
import {
  compositeOf,
  MAX_FRAME_BYTES,
  mapOf,
  PerformativeReader,
  protocolError,
  symbolsOf,
  Type,
  textOf,
} from './performatives';
import { product } from './product';
import { RheaEngine } from './rhea-internals';
import { AmqpSession } from './session';
import type { SocketReader } from './socket-reader';
import { ThawCheck } from './thaw-check';
import { type TokenTimes, tokenTimesOf } from './token';
import { addressOf, transportError } from './transport';
import { Trials } from './trials';
import { Watchdog } from './watchdog';

/** A close that names another host to use. */
export class Redirect extends ConnectionError {
  target: ReadonlyMap<AmqpValue, AmqpValue> = new Map();
}

const MIN_FRAME_BYTES = 512;
/** Servers drop a larger WebSocket message, whatever frame size their open allows. */
const MAX_WEB_SOCKET_FRAME_BYTES = 2 ** 16;
/** rhea sets a timer to twice the idle timeout, and that must still fit a timer. */
const MAX_IDLE_TIME_OUT_MS = 2 ** 30 - 1;
/** Below this, the heartbeats that we ask for are so frequent that a broker may hang up with no reason given. */
const SAFE_IDLE_TIMEOUT_MS = 2000;

/** One socket to one broker. It is never reopened. */
export class AmqpConnection {
  readonly endpoint: Endpoint;
  readonly address: string;
  /** Set once the connection has opened. */
  peer!: PeerInfo;
  /** Set if a password function gave a token for the login. */
  token: TokenTimes | undefined;
  /** Whether the broker has sent a message, or the outcome of one. */
  carriedMessages = false;
  /**
   * Whether the connection was found dead after the process had been frozen. The broker may still think that it is
   * open.
   */
  lostInFreeze = false;
  /** The shortest time in which the broker has begun a session, which takes it next to no work. */
  roundTripMs = Number.POSITIVE_INFINITY;
  /** Why it ended. */
  error: JmsError | undefined;
  /** Called when the connection is lost, before its sessions are told. It is not called after `close`. */
  onLost: ((error: JmsError) => void) | undefined;
  readonly trials: Trials;
  /** Keeps the last channel for management requests, so that the broker's limit cannot fail a later declaration. */
  keepsLastChannel = false;
  readonly #settings: ConnectionSettings;
  readonly #socket: Duplex;
  readonly #writer: FrameWriter;
  readonly #engine: RheaEngine;
  readonly #fields = new PerformativeReader();
  readonly #opened = deferred();
  readonly #gone = deferred();
  readonly #unanswered = new Map<AmqpValue | undefined, AmqpSession>();
  readonly #byPeerChannel = new Map<number, AmqpSession>();
  #watchdog: Watchdog | undefined;
  #thawCheck: ThawCheck | undefined;
  #probe: Promise<void> | undefined;
  #maxFrameBytes = MIN_FRAME_BYTES;
  #channelMax = 0;

  /** Connects and logs in, all within `connectTimeoutMs`. */
  static async open(
    endpoint: Endpoint,
    settings: ConnectionSettings,
    containerId: string,
    signal: AbortSignal,
  ): Promise<AmqpConnection> {
    const abandoned = new AbortController();
    const attempt: Attempt = { signal: abandoned.signal, unfinished: 'The password function did not answer' };
    const openAs = async (named: Endpoint, password: string | undefined): Promise<AmqpConnection> => {
      const reader = await loggedInSocket(named, password, settings.tls, attempt);
      attempt.unfinished = `The broker at ${addressOf(named)} did not open the connection`;
      const connection = new AmqpConnection(reader.socket, named, settings, containerId);
      if (typeof named.password === 'function') connection.token = tokenTimesOf(password);
      try {
        await connection.#open(reader);
        return connection;
      } catch (error) {
        if (!mayWantBareVhost(connection.peer, named, settings.dialect)) throw error;
        return openAs({ ...named, bareVhost: true }, password);
      }
    };
    const connect = async () => openAs(endpoint, await passwordOf(endpoint));
    try {
      return await withDeadline(abortable(connect(), signal), settings.connectTimeoutMs, () => attempt.unfinished);
    } catch (error) {
      abandoned.abort();
      throw transportError(endpoint, error);
    }
  }

  private constructor(socket: Duplex, endpoint: Endpoint, settings: ConnectionSettings, containerId: string) {
    this.endpoint = endpoint;
    this.address = addressOf(endpoint);
    this.#settings = settings;
    this.trials = new Trials(() => this.begin(), settings.connectTimeoutMs);
    this.#socket = socket;
    this.#writer = new FrameWriter(socket, this.address, () => {
      for (const session of this.#byPeerChannel.values()) session.resumeSending();
    });
    const { connectionName } = settings;
    this.#engine = new RheaEngine(
      {
        container_id: containerId,
        hostname: hostnameFor(endpoint, settings.dialect),
        max_frame_size: Math.min(endpoint.maxFrameBytes ?? MAX_FRAME_BYTES, MAX_FRAME_BYTES),
        channel_max: endpoint.channelMax,
        idle_time_out: Math.min(Math.ceil(settings.idleTimeoutMs / 2), MAX_IDLE_TIME_OUT_MS) || undefined,
        desired_capabilities: ['sole-connection-for-container', 'DELAYED_DELIVERY', 'ANONYMOUS-RELAY', 'SHARED-SUBS'],
        properties: connectionName === undefined ? product : { ...product, connection_name: connectionName },
      },
      (frame) => this.#writer.frame(frame),
      (cause) => this.destroy(protocolError('its frames came in an order that is not allowed', cause)),
    );
  }

  /** Whether the broker takes no messages for now, as during a memory alarm. */
  get blocked(): boolean {
    return [...this.#byPeerChannel.values()].some(({ outgoing }) => outgoing.blocked);
  }

  /** Resolves when the socket is gone. */
  get gone(): Promise<void> {
    return this.#gone.promise;
  }

  async begin(): Promise<AmqpSession> {
    if (this.error) throw this.error;
    if (this.#engine.nextChannel() > this.#channelMax - Number(this.keepsLastChannel)) {
      const limiter = this.#channelMax === this.endpoint.channelMax ? 'url' : 'broker';
      throw new ResourceAllocationError(
        `The ${limiter} allows ${this.#channelMax + 1} sessions on a connection. Close some, or use another connection.`,
      );
    }
    const { maxMessageBytes, connectTimeoutMs, requestTimeoutMs: answerTimeoutMs = connectTimeoutMs } = this.#settings;
    const limits = { maxFrameBytes: this.#maxFrameBytes, maxMessageBytes, answerTimeoutMs };
    const session = new AmqpSession(this.#engine.begin(), this.#writer, limits, this.trials);
    this.#unanswered.set(session.channel, session);
    const askedAt = performance.now();
    try {
      await withDeadline(session.begun, answerTimeoutMs, () => 'The broker did not begin a session');
    } catch (error) {
      void session.close();
      throw error;
    }
    this.roundTripMs = Math.min(this.roundTripMs, performance.now() - askedAt);
    return session;
  }

  /**
   * Resolves to whether the connection is still open after a round trip. A broker that is shutting down may end
   * sessions and links just before it closes, and those must be restored after the reconnect.
   */
  async survives(): Promise<boolean> {
    this.#probe ??= this.#roundTrip()
      .catch(() => {})
      .then(() => (this.#probe = undefined));
    await this.#probe;
    return this.error === undefined;
  }

  async close(deadline: Deadline): Promise<void> {
    this.onLost = undefined;
    const error = new ConnectionError('The connection is closed.', { retryable: false });
    if (this.error === undefined) {
      this.error = error;
      this.#endSessions(error);
      this.#engine.close();
      await deadline.allow(this.#gone.promise);
    }
    this.destroy(error);
  }

  destroy(error: JmsError): void {
    const { onLost } = this;
    this.onLost = undefined;
    if (this.error === undefined) this.lostInFreeze = this.#thawCheck?.isUnanswered ?? false;
    this.error ??= error;
    this.#watchdog?.stop();
    this.#thawCheck?.stop();
    this.#engine.stop();
    this.#socket.destroy();
    this.#opened.reject(this.error);
    this.#gone.resolve();
    onLost?.(this.error);
    this.#endSessions(this.error);
  }

  async #open(reader: SocketReader): Promise<void> {
    const socket = this.#socket;
    const { idleTimeoutMs } = this.#settings;
    this.#engine.open();
    try {
      await expectAmqpHeader(socket, this.endpoint);
    } catch (error) {
      this.destroy(transportError(this.endpoint, error));
      throw this.error;
    }
    const splitter = new FrameSplitter((bytes, start, end) => this.#frame(bytes, start, end));
    const lost = () => this.destroy(this.#lossError());
    socket.on('end', lost).on('close', lost);
    reader.readFrames(
      splitter,
      () => {
        this.#watchdog?.heard();
        this.#thawCheck?.heard();
      },
      (error) =>
        this.destroy(error instanceof ConnectionError ? error : protocolError('a frame cannot be read', error)),
    );
    if (socket.destroyed) lost();
    await this.#opened.promise;
    if (this.error) throw this.error;
    if (idleTimeoutMs === 0) return;
    const silent = (when: string) => () =>
      this.destroy(new ConnectionError(`The broker at ${this.address} was silent ${when}.`));
    this.#watchdog = new Watchdog(idleTimeoutMs, silent(`for ${idleTimeoutMs} ms`));
    this.#thawCheck = new ThawCheck(
      this.#settings.sendTimeoutMs,
      () => this.#roundTrip(),
      silent('after this process had stood still'),
    );
  }

  /** AMQP has no ping, but a broker must answer a begin. Rejects only if the answer does not come in time. */
  #roundTrip(): Promise<void> {
    return this.begin().then(
      (session) => void session.close(),
      (error) => {
        if (error instanceof TimeoutError) throw error;
      },
    );
  }

  #lossError(): JmsError {
    const cause = this.#socket.errored ?? undefined;
    const { vhost } = this.endpoint;
    const { idleTimeoutMs } = this.#settings;
    let guesses = '';
    if (vhost !== undefined)
      guesses += ` Does the virtual host ${JSON.stringify(vhost)} exist, and may this user use it?`;
    if (idleTimeoutMs > 0 && idleTimeoutMs < SAFE_IDLE_TIMEOUT_MS)
      guesses += ` RabbitMQ does so if idleTimeoutMs is below ${SAFE_IDLE_TIMEOUT_MS}.`;
    if (this.peer === undefined && guesses !== '')
      return new ConnectionError(`The broker at ${this.address} hung up after the login.${guesses}`, { cause });
    return cause ? transportError(this.endpoint, cause) : new ConnectionError(`The broker at ${this.address} hung up.`);
  }

  #frame(bytes: Buffer, start: number, end: number): void {
    if (this.#socket.destroyed) return;
    if (tracing()) traceFrames(`${this.address} <-`, bytes.subarray(start, end));
    const bodyStart = start + (bytes[start + 4] as number) * 4;
    if (bodyStart < start + 8 || bodyStart > end || bytes[start + 5] !== 0)
      throw protocolError('a frame header is wrong');
    if (bodyStart === end) return;
    const channel = ((bytes[start + 6] as number) << 8) | (bytes[start + 7] as number);
    const fields = this.#fields;
    const type = fields.open(bytes, bodyStart, end);
    // After our close, only the broker's close matters.
    if (this.error !== undefined && type !== Type.close) return;
    this.carriedMessages ||= type === Type.transfer || type === Type.disposition;
    if (type === Type.transfer) this.#sessionAt(channel).peerTransferred(fields, end);
    else if (type === Type.disposition) this.#sessionAt(channel).peerDisposed(fields);
    else if (type === Type.flow) this.#sessionAt(channel).peerFlowed(fields);
    else this.#lifecycleFrame(type, channel, copyOf(bytes, bodyStart, end));
  }

  #lifecycleFrame(type: number, channel: number, body: Buffer): void {
    const fields = compositeOf(decodeValue(body).value)?.fields ?? [];
    if (type === Type.open) this.#peerOpened(fields);
    else if (type === Type.close) this.#peerClosed(fields);
    else if (type === Type.attach) this.#sessionAt(channel).peerAttached(fields);
    else if (type === Type.detach) this.#sessionAt(channel).peerDetached(fields);
    else if (type === Type.begin) {
      const session = this.#unanswered.get(fields[0]);
      if (session === undefined || this.#byPeerChannel.has(channel))
        throw protocolError('a begin answers none of ours');
      this.#unanswered.delete(fields[0]);
      this.#byPeerChannel.set(channel, session);
      session.peerBegan(fields);
    } else if (type === Type.end) {
      const session = this.#sessionAt(channel);
      this.#byPeerChannel.delete(channel);
      session.peerEnded(fields);
    } else throw protocolError('a frame is of an unknown kind');
  }

  #peerOpened(fields: readonly AmqpValue[]): void {
    if (this.peer !== undefined) throw protocolError('it opened twice');
    const numberAt = (at: number, absent: number) => (typeof fields[at] === 'number' ? fields[at] >>> 0 : absent);
    const { webSocketPath, maxFrameBytes = MAX_FRAME_BYTES, channelMax = 0xffff } = this.endpoint;
    const largest = webSocketPath === undefined ? MAX_FRAME_BYTES : MAX_WEB_SOCKET_FRAME_BYTES;
    this.#maxFrameBytes = Math.max(MIN_FRAME_BYTES, Math.min(numberAt(2, largest), largest, maxFrameBytes));
    this.#channelMax = Math.min(numberAt(3, channelMax), channelMax);
    const properties = mapOf(fields[9]);
    this.peer = { containerId: textOf(fields[0]) ?? '', offeredCapabilities: symbolsOf(fields[7]), properties };
    this.#engine.peerOpened(numberAt(4, 0));
    // With this marker, the reason comes in the close that follows.
    if (!properties.has('amqp:connection-establishment-failed')) this.#opened.resolve();
  }

  #peerClosed(fields: readonly AmqpValue[]): void {
    const condition = conditionOf(fields[0]);
    if (this.error === undefined) {
      // Answer the close here. rhea would answer on the next tick, when the socket is already gone.
      this.#writer.frame(frameOf('amqp', 0, Type.close, []));
      this.#writer.flush();
    }
    if (condition?.name !== 'amqp:connection:redirect') return this.destroy(closeErrorFor(this.address, condition));
    const redirect = new Redirect(explain(`The broker at ${this.address} redirected the connection`, condition), {
      condition: condition.name,
    });
    redirect.target = condition.info;
    this.destroy(redirect);
  }

  #sessionAt(channel: number): AmqpSession {
    const session = this.#byPeerChannel.get(channel);
    if (session === undefined) throw protocolError('a frame names a session that has not begun');
    return session;
  }

  #endSessions(error: JmsError): void {
    const sessions = [...this.#unanswered.values(), ...this.#byPeerChannel.values()];
    this.#unanswered.clear();
    this.#byPeerChannel.clear();
    for (const session of sessions) session.ended({ scope: 'connection', error });
  }
}
