import type { Socket } from 'node:net';
import { encodeFrame, type Frame, FrameReader, heartbeat } from './frames';
import { Refusal } from './refusal';
import type { Composite, Performative } from './schema';

const CONGESTED_BYTES = 256 * 1024;
const MIN_FRAME_BYTES = 512;
const MAX_WRITTEN_FRAME_BYTES = 1024 * 1024;

export interface FrameListener {
  frame(frame: Frame): void;
  /** The bytes were bad, or `frame` threw. Nothing more will be read. */
  failed(refusal: Refusal): void;
  /** The socket is no longer congested. */
  writable(): void;
  closed(): void;
}

/** A socket that carries frames. What is sent in one tick goes out in one write. */
export class FrameSocket {
  /** The largest frame to send. */
  maxFrameBytes = MIN_FRAME_BYTES;
  readonly #socket: Socket;
  readonly #listener: FrameListener;
  #unwritten: Uint8Array[] = [];
  #backlogBytes = 0;
  #reading = true;
  #heartbeats: NodeJS.Timeout | undefined;

  constructor(socket: Socket, maxIncomingFrameBytes: number, listener: FrameListener) {
    this.#socket = socket;
    this.#listener = listener;
    const reader = new FrameReader(maxIncomingFrameBytes);
    socket.on('data', (chunk) => this.#read(reader, chunk));
    socket.on('close', () => {
      this.stopHeartbeats();
      listener.closed();
    });
  }

  /** Whether the other end reads so slowly that no more messages should be sent. */
  get congested(): boolean {
    return this.#backlogBytes >= CONGESTED_BYTES || !this.#socket.writable;
  }

  /** Applies the frame size and the idle timeout that the other end asked for. */
  honour({ maxFrameSize = Infinity, idleTimeOut }: Composite<'open'>): void {
    if (maxFrameSize < MIN_FRAME_BYTES) {
      throw new Refusal('amqp:invalid-field', `max-frame-size must be ${MIN_FRAME_BYTES} or more.`);
    }
    this.maxFrameBytes = Math.min(maxFrameSize, MAX_WRITTEN_FRAME_BYTES);
    this.stopHeartbeats();
    if (idleTimeOut && this.#socket.writable) {
      this.#heartbeats = setInterval(() => this.write(heartbeat), Math.floor(idleTimeOut / 2));
    }
  }

  stopHeartbeats(): void {
    clearInterval(this.#heartbeats);
  }

  send(performative: Performative, channel?: number, payload?: Uint8Array): void {
    this.write(encodeFrame(performative, channel, payload));
  }

  write(bytes: Uint8Array): void {
    if (this.#unwritten.push(bytes) === 1) queueMicrotask(() => this.#flush());
    this.#backlogBytes += bytes.length;
  }

  /** Writes what is waiting, and leaves it to the other end to close its half. */
  end(): void {
    this.#stop();
    this.#socket.end();
  }

  destroy(): void {
    this.#stop();
    this.#socket.destroy();
  }

  #stop(): void {
    this.#reading = false;
    this.stopHeartbeats();
    this.#flush();
  }

  #read(reader: FrameReader, chunk: Buffer): void {
    if (!this.#reading) return;
    try {
      for (const frame of reader.read(chunk)) {
        this.#listener.frame(frame);
        if (!this.#reading) return;
      }
    } catch (thrown) {
      this.#reading = false;
      this.#listener.failed(Refusal.from(thrown, 'amqp:internal-error'));
    }
  }

  #flush(): void {
    const bytes = Buffer.concat(this.#unwritten);
    this.#unwritten = [];
    if (bytes.length === 0 || !this.#socket.writable) return;
    this.#socket.write(bytes, () => {
      const wasCongested = this.congested;
      this.#backlogBytes -= bytes.length;
      if (wasCongested && !this.congested) this.#listener.writable();
    });
  }
}
