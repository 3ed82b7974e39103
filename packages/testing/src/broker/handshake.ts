import type { FrameSocket } from '../wire/frame-socket';
import { type Frame, protocolHeaders } from '../wire/frames';
import { readLogin, saslCodes } from '../wire/sasl';
import type { Composite } from '../wire/schema';

/** Takes a client through the protocol headers and SASL. Where that fails, the socket is ended. */
export class Handshake {
  /** A client that does not log in is `guest`, as on RabbitMQ. */
  user = 'guest';
  readonly #socket: FrameSocket;
  readonly #users: ReadonlyMap<string, string> | undefined;
  #phase: 'start' | 'sasl' | 'authenticated' | 'done' = 'start';

  constructor(socket: FrameSocket, users: ReadonlyMap<string, string> | undefined) {
    this.#socket = socket;
    this.#users = users;
  }

  /** Whether AMQP frames may flow. */
  get done(): boolean {
    return this.#phase === 'done';
  }

  frameArrived(frame: Frame): void {
    const protocol = frame.type === 'protocol-header' ? frame.protocol : undefined;
    if (this.#phase === 'sasl') {
      const admitted = frame.type === 'sasl-init' && this.#admits(frame);
      this.#socket.send({ type: 'sasl-outcome', code: admitted ? saslCodes.ok : saslCodes.auth });
      if (admitted) this.#phase = 'authenticated';
      else this.#socket.end();
    } else if (this.#phase === 'start' && protocol === 'sasl') {
      this.#socket.write(protocolHeaders.sasl);
      this.#socket.send({ type: 'sasl-mechanisms', mechanisms: this.#users ? ['PLAIN'] : ['PLAIN', 'ANONYMOUS'] });
      this.#phase = 'sasl';
    } else {
      // AMQP answers a protocol header that it cannot accept with the one that it can.
      const wanted = this.#phase === 'start' && this.#users ? 'sasl' : 'amqp';
      this.#socket.write(protocolHeaders[wanted]);
      if (protocol === wanted) this.#phase = 'done';
      else this.#socket.end();
    }
  }

  #admits(init: Composite<'sasl-init'>): boolean {
    const login = readLogin(init);
    if (login) this.user = login.username;
    if (!this.#users) return login !== undefined || init.mechanism === 'ANONYMOUS';
    return login !== undefined && this.#users.get(login.username) === login.password;
  }
}
