import { encodeValue } from '../codec/value';
import { JmsError } from '../message/errors';
import { type AmqpValue, described } from '../message/typed';
import { errorFor } from './conditions';
import { Type } from './performatives';
import { type LinkRequest, RequestLink } from './request-link';
import type { AmqpSession } from './session';

const VALUE_SECTION = 0x77;

function command(type: number, fields: AmqpValue[]): Buffer {
  return encodeValue(described(VALUE_SECTION, described(type, fields)));
}

/** The link on which a session declares and discharges local transactions. Callers set the deadlines. */
export class Coordinator {
  readonly #requests: RequestLink;

  static async attach(session: AmqpSession, name: string): Promise<Coordinator> {
    return new Coordinator(
      new RequestLink(await session.attachSender({ name, label: 'a transaction coordinator', node: 'coordinator' })),
    );
  }

  private constructor(requests: RequestLink) {
    this.#requests = requests;
  }

  /** Whether the link is open. Its transactions end when it closes. */
  get open(): boolean {
    return this.#requests.link.open;
  }

  /** The broker closed this link and nothing else, which rolls back its transactions. */
  get droppedAlone(): boolean {
    return this.#requests.link.end?.scope === 'link';
  }

  async declare(): Promise<Uint8Array> {
    const outcome = await this.#requests.send(command(Type.declare, [])).outcome;
    if (outcome.kind === 'declared') return outcome.transactionId;
    if (outcome.kind === 'rejected')
      throw errorFor('The broker would not begin a transaction', outcome.condition, 'BROKER_ERROR');
    throw new JmsError('The broker would not begin a transaction.');
  }

  discharge(transactionId: Uint8Array, fail: boolean): LinkRequest {
    return this.#requests.send(command(Type.discharge, [transactionId, fail]));
  }

  close(): void {
    void this.#requests.link.detach();
  }
}
