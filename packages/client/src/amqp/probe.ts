import { Deadline, withDeadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import type { LinkSpec } from '../brokers/link-spec';
import type { Probe, ProbeLink, Prober } from '../brokers/probe';
import { errorFor } from './conditions';
import type { AmqpConnection } from './connection';
import type { ReceivingLink } from './receiving-link';
import { RequestLink } from './request-link';
import type { AmqpSession } from './session';

export function proberOn(connection: AmqpConnection, timeoutMs: number): Prober {
  return (use) =>
    connection.trials.run(async (session) => {
      const probe = new AmqpProbe(session, timeoutMs);
      try {
        return await use(probe);
      } finally {
        await probe.detachAll();
      }
    });
}

class AmqpProbe implements Probe {
  readonly #session: AmqpSession;
  readonly #timeoutMs: number;
  readonly #links: ReceivingLink[] = [];

  constructor(session: AmqpSession, timeoutMs: number) {
    this.#session = session;
    this.#timeoutMs = timeoutMs;
  }

  async attach(spec: LinkSpec): Promise<ProbeLink> {
    const link = await this.#attach(spec);
    return {
      reply: link.reply,
      peek: () => this.#answered(firstMessage(link, true), spec),
      detach: async () => void (await this.#answered(link.detach(), spec)),
    };
  }

  async reach(node: LinkSpec): Promise<void> {
    await this.#session.attachSender(node);
  }

  async send(node: LinkSpec, message: Buffer): Promise<void> {
    const requests = new RequestLink(await this.#session.attachSender(node));
    const outcome = await this.#answered(requests.send(message).outcome, node);
    if (outcome.kind === 'rejected')
      throw errorFor(`The broker rejected a message for ${node.label}`, outcome.condition, 'SEND_REJECTED');
  }

  async request(node: LinkSpec, replies: LinkSpec, encode: (replyTo: string | undefined) => Buffer): Promise<Buffer> {
    const link = await this.#attach(replies);
    await this.send(node, encode(link.reply.address));
    return (await this.#answered(firstMessage(link, false), node)) as Buffer;
  }

  detachAll(): Promise<unknown> {
    return new Deadline(this.#timeoutMs).allow(Promise.all(this.#links.map((link) => link.detach())));
  }

  async #attach(spec: LinkSpec): Promise<ReceivingLink> {
    const link = await this.#session.attachReceiver(spec);
    this.#links.push(link);
    return link;
  }

  #answered<Answer>(answer: Promise<Answer>, { label }: LinkSpec): Promise<Answer> {
    return withDeadline(answer, this.#timeoutMs, () => `The broker did not answer a question about ${label}`);
  }
}

function firstMessage(link: ReceivingLink, drain: boolean): Promise<Buffer | undefined> {
  const first = deferred<Buffer | undefined>();
  link.watch(({ error }) => first.reject(error));
  link.sink = { delivered: ({ head }) => first.resolve(head), flowed: () => first.resolve(undefined) };
  link.flow(1, drain);
  return first.promise;
}
