import { connect, type Socket } from 'node:net';
import { FrameLog } from './wire/frame-log';
import { FrameReader } from './wire/frames';
import { LOOPBACK, listenOnLoopback, SocketSet } from './wire/loopback-server';

export type Direction = 'toBroker' | 'toClient';

export interface FaultProxyOptions {
  /** The broker's port on 127.0.0.1. */
  readonly port: number;
  /** Turn it off for long runs, since every frame is kept. Default: true. */
  readonly record?: boolean;
}

/** A TCP proxy on loopback that makes network faults, and records the frames that it passes on. */
export interface FaultProxy extends AsyncDisposable {
  readonly port: number;
  /** `amqp://127.0.0.1:<port>`, with no login. */
  readonly url: string;
  /**
   * The frames that were passed on. Bytes that are not AMQP, such as TLS, are passed on but end that connection's log.
   */
  readonly toBroker: FrameLog;
  readonly toClient: FrameLog;
  /** How many connections clients have made, refused ones included. */
  readonly attempts: number;
  /** How many connections have a socket open at either end. */
  readonly openConnections: number;
  /** Cuts every connection at both ends. */
  cut(): void;
  /** Passes on exactly `bytes` more bytes in that direction, and then cuts the connection that carried the last one. */
  cutAfter(bytes: number, direction: Direction): Promise<void>;
  /** Passes on nothing, not even a close, on present and new connections. Default: in both directions. */
  blackHole(direction?: Direction): void;
  /**
   * Passes on exactly `bytes` more bytes in that direction, even if that splits a frame, and then acts as
   * `blackHole()`.
   */
  blackHoleAfter(bytes: number, direction: Direction): Promise<void>;
  /** Resets new connections as they arrive. Present ones go on. */
  refuse(): void;
  /**
   * Ends all faults. What a black hole held is passed on, as TCP would do. A fault that has not yet struck is
   * cancelled, and its promise resolves.
   */
  heal(): void;
  close(): Promise<void>;
}

const directions: readonly Direction[] = ['toBroker', 'toClient'];

interface Countdown {
  bytesLeft: number;
  strike(tunnel: Tunnel): void;
  done(): void;
}

interface Faults {
  readonly blocked: Set<Direction>;
  readonly countdowns: Map<Direction, Countdown>;
}

type Recorder = (bytes: Buffer) => void;

export async function startFaultProxy({ port, record = true }: FaultProxyOptions): Promise<FaultProxy> {
  const logs = { toBroker: new FrameLog(), toClient: new FrameLog() };
  const faults: Faults = { blocked: new Set(), countdowns: new Map() };
  const tunnels = new Set<Tunnel>();
  const brokerSockets = new SocketSet();
  let attempts = 0;
  let refusing = false;

  const server = await listenOnLoopback({ allowHalfOpen: true }, (client) => {
    const connection = attempts++;
    if (refusing) {
      client.resetAndDestroy();
      return;
    }
    const broker = brokerSockets.add(connect({ host: LOOPBACK, port, noDelay: true, allowHalfOpen: true }));
    const recorderOf = (direction: Direction) => (record ? recorder(logs[direction], connection) : () => {});
    const tunnel: Tunnel = new Tunnel(client, broker, faults, recorderOf, () => tunnels.delete(tunnel));
    tunnels.add(tunnel);
  });

  function blackHole(direction?: Direction): void {
    for (const blocked of direction ? [direction] : directions) faults.blocked.add(blocked);
  }

  function after(bytes: number, direction: Direction, strike: Countdown['strike']): Promise<void> {
    if (!Number.isInteger(bytes) || bytes < 0) throw new RangeError(`${bytes} is not a count of bytes.`);
    if (!directions.includes(direction)) throw new RangeError(`The direction must be ${directions.join(' or ')}.`);
    faults.countdowns.get(direction)?.done();
    return new Promise((done) => faults.countdowns.set(direction, { bytesLeft: bytes, strike, done }));
  }

  function heal(): void {
    refusing = false;
    faults.blocked.clear();
    for (const { done } of faults.countdowns.values()) done();
    faults.countdowns.clear();
    for (const tunnel of tunnels) tunnel.pump();
  }

  function cut(): void {
    for (const tunnel of tunnels) tunnel.destroy();
  }

  async function close(): Promise<void> {
    cut();
    heal();
    await Promise.all([server.close(), brokerSockets.destroy()]);
  }

  return {
    ...logs,
    port: server.port,
    url: server.url,
    get attempts() {
      return attempts;
    },
    get openConnections() {
      return tunnels.size;
    },
    cut,
    cutAfter: (bytes, direction) => after(bytes, direction, (tunnel) => tunnel.hangUp()),
    blackHole,
    blackHoleAfter: (bytes, direction) => after(bytes, direction, () => blackHole()),
    refuse() {
      refusing = true;
    },
    heal,
    close,
    [Symbol.asyncDispose]: close,
  };
}

function recorder(log: FrameLog, connection: number): Recorder {
  let reader: FrameReader | undefined = new FrameReader(Infinity);
  return (bytes) => {
    try {
      for (const frame of reader?.read(bytes) ?? []) {
        log.record(frame, connection);
        if (frame.type === 'protocol-header' && frame.protocol === 'unknown') reader = undefined;
        if (!reader) return;
      }
    } catch {
      reader = undefined;
    }
  };
}

/** One direction of a connection. */
interface Pipe {
  readonly direction: Direction;
  readonly from: Socket;
  readonly to: Socket;
  readonly record: Recorder;
  /** Bytes that have been read but not yet passed on. */
  readonly held: Buffer[];
}

/** A client's socket, joined to one to the broker. */
class Tunnel {
  readonly #pipes: Pipe[];
  readonly #faults: Faults;
  #severed = false;

  constructor(
    client: Socket,
    broker: Socket,
    faults: Faults,
    recorderOf: (direction: Direction) => Recorder,
    closed: () => void,
  ) {
    this.#faults = faults;
    this.#pipes = directions.map((direction) => {
      const [from, to] = direction === 'toBroker' ? [client, broker] : [broker, client];
      const pipe: Pipe = { direction, from, to, record: recorderOf(direction), held: [] };
      const pump = () => this.pump();
      from.on('data', (chunk) => {
        if (!this.#severed) pipe.held.push(chunk);
        pump();
      });
      from.on('end', pump).on('drain', pump);
      from.on('close', () => (client.closed && broker.closed ? closed() : pump()));
      return pipe;
    });
  }

  /** Passes on whatever the faults allow. */
  pump(): void {
    for (const pipe of this.#pipes) if (!this.#severed) this.#pump(pipe);
  }

  destroy(): void {
    this.#severed = true;
    for (const { to } of this.#pipes) to.destroy();
  }

  /** Closes without a TCP reset, because a reset could overtake the bytes that were passed on. */
  hangUp(): void {
    this.#severed = true;
    for (const { to } of this.#pipes) to.end().resume();
  }

  #pump({ direction, from, to, record, held }: Pipe): void {
    const { blocked, countdowns } = this.#faults;
    while (held.length > 0 && !blocked.has(direction) && !this.#severed) {
      const chunk = held.shift() as Buffer;
      // Bytes for an end that has gone reach no one, so they are neither recorded nor counted.
      if (!to.writable) continue;
      const countdown = countdowns.get(direction);
      const passed = chunk.subarray(0, countdown?.bytesLeft);
      if (passed.length < chunk.length) held.unshift(chunk.subarray(passed.length));
      to.write(passed);
      record(passed);
      if (!countdown) continue;
      countdown.bytesLeft -= passed.length;
      if (countdown.bytesLeft > 0) continue;
      countdowns.delete(direction);
      countdown.strike(this);
      countdown.done();
    }
    if (this.#severed) return;
    if (held.length > 0 || to.writableNeedDrain) from.pause();
    else from.resume();
    if (blocked.has(direction) || to.destroyed) return;
    if (from.destroyed) to.destroySoon();
    else if (from.readableEnded) to.end();
  }
}
