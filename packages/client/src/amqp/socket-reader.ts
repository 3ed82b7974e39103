import type { OnReadOpts } from 'node:net';
import type { Duplex } from 'node:stream';
import type { FrameSplitter } from './frame-splitter';

const LOGIN_BUFFER_BYTES = 4096;

/**
 * Lets a TCP or TLS socket read straight into a frame splitter, so that a read needs no new buffer and bypasses the
 * stream. Before `readFrames`, and on a WebSocket, bytes come through the stream as usual.
 */
export class SocketReader {
  /** Set by whoever opens it. */
  socket!: Duplex;
  readonly #loginBuffer = Buffer.allocUnsafe(LOGIN_BUFFER_BYTES);
  #splitter: FrameSplitter | undefined;
  #onRead!: () => void;
  #onError!: (error: unknown) => void;

  /** The value for the socket's `onread` option. */
  readonly onread: OnReadOpts = {
    buffer: () => this.#splitter?.room() ?? this.#loginBuffer,
    callback: (count, buffer) => {
      // A read that began before `readFrames` still fills the login buffer.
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
    // Empty the stream's buffer before the next read. Each `read()` emits its bytes as a data event.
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
      // Drop the splitter. It may be full, and TLS would then offer it the same bytes for ever.
      this.#splitter = undefined;
      this.#onError(error);
    }
  }
}
