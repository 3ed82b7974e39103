import type { OnReadOpts } from 'node:net';
import type { Duplex } from 'node:stream';
import type { FrameSplitter } from './frame-splitter';

const LOGIN_BUFFER_BYTES = 4096;

/**
 * Lets a TCP or TLS socket read straight into a frame splitter, which spares each read a new buffer and a pass through
 * the stream. Until `readFrames`, and for a WebSocket, bytes come through the stream as usual.
 */
export class SocketReader {
  /** Set by whoever opens it. */
  socket!: Duplex;
  readonly #loginBuffer = Buffer.allocUnsafe(LOGIN_BUFFER_BYTES);
  #splitter: FrameSplitter | undefined;
  #onRead!: () => void;
  #onError!: (error: unknown) => void;

  /** The socket option of this name. */
  readonly onread: OnReadOpts = {
    buffer: () => this.#splitter?.room() ?? this.#loginBuffer,
    callback: (count, buffer) => {
      // The read that was under way when the frames began still ends in the login's buffer.
      if (buffer !== this.#loginBuffer) this.#take(count);
      else if (this.#splitter) this.#take(this.#loginBuffer.subarray(0, count));
      else return this.socket.push(Buffer.from(buffer.subarray(0, count)));
      return true;
    },
  };

  /** Gives the splitter all bytes that have not been read yet. `onError` gets what it throws. */
  readFrames(splitter: FrameSplitter, onRead: () => void, onError: (error: unknown) => void): void {
    const { socket } = this;
    this.#splitter = splitter;
    this.#onRead = onRead;
    this.#onError = onError;
    socket.on('data', (chunk: Buffer) => this.#take(chunk));
    // What the stream holds must go before the next read. Each call emits what it gives as data.
    while (socket.read() !== null);
    socket.resume();
  }

  #take(read: Buffer | number): void {
    const splitter = this.#splitter;
    if (splitter === undefined) return;
    this.#onRead();
    try {
      if (typeof read === 'number') splitter.filled(read);
      else splitter.push(read);
    } catch (error) {
      // It may have no room left, and TLS would offer it the same bytes for ever.
      this.#splitter = undefined;
      this.#onError(error);
    }
  }
}
