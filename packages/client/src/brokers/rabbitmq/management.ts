import { randomUUID } from 'node:crypto';
import { decodeMessage } from '../../codec/decode-message';
import { encodeValue } from '../../codec/value';
import { InvalidDestinationError, JmsError, ResourceAllocationError, SecurityError } from '../../message/errors';
import { type AmqpValue, described } from '../../message/typed';
import type { DialectContext, LinkPair } from '../dialect';
import type { Prober } from '../probe';
import { queuePath } from './names';
import { NewQueues } from './new-queues';

const NODE = '/management';
const CREATED = 201;
const NO_CONTENT = 204;
const PROPERTIES_SECTION = 0x73;
const VALUE_SECTION = 0x77;

/** RabbitMQ's management protocol, which is HTTP over AMQP: the verb and status go in the subject, the path in `to`. */
export class RabbitMqManagement {
  /** Absent on a broker that has nothing to save. */
  readonly newQueues: NewQueues | undefined;
  readonly #pair: LinkPair;
  readonly #prober: Prober;
  #requestCount = 0;

  constructor(context: DialectContext, savesQueues: boolean) {
    const roundTrip = (address: string) => this.unlessBlocked(this.request('GET', address, null));
    this.newQueues = savesQueues ? new NewQueues(roundTrip) : undefined;
    this.#prober = context.prober;
    this.#pair = context.linkPair({
      name: 'management',
      label: 'its management node',
      node: { address: NODE },
      localAddress: NODE,
      presettled: true,
      properties: { paired: true },
    });
  }

  async request(verb: string, path: string, body: AmqpValue): Promise<{ status: number; body: unknown }> {
    const properties = described(PROPERTIES_SECTION, [String(++this.#requestCount), null, path, verb, '$me']);
    const request = Buffer.concat([encodeValue(properties), encodeValue(described(VALUE_SECTION, body))]);
    const reply = decodeMessage(await this.#pair.request(request), 'auto');
    const status = Number(reply.subject);
    // The reply gives the type, also where it is the virtual host's default.
    if (status === CREATED && reply.body instanceof Map && reply.body.get('type') === 'quorum')
      this.newQueues?.made(path);
    return { status, body: reply.body };
  }

  /** From 4.3 a look-up needs some permission for the queue. A user who may send learns the same from a link to it. */
  async hasQueue(name: string): Promise<boolean> {
    const label = `queue ${JSON.stringify(name)}`;
    const address = queuePath(name);
    try {
      const { status, body } = await this.request('GET', address, null);
      if (status !== 404) checked(status, body, `look up the ${label}`);
      return status !== 404;
    } catch (refusal) {
      if (!(refusal instanceof SecurityError)) throw refusal;
      const node = { name: `rhea-jms:probe:${randomUUID()}`, label, node: { address } };
      return this.#prober((probe) => probe.reach(node)).then(
        () => true,
        (error: unknown) => {
          if (error instanceof InvalidDestinationError) return false;
          throw error instanceof SecurityError ? refusal : error;
        },
      );
    }
  }

  /** Makes the queue count as having a consumer while this connection lasts. */
  keepInUse(queue: string): void {
    const address = queuePath(queue);
    this.#pair.keepAttached({
      name: `rhea-jms:keep:${queue}`,
      label: `queue ${JSON.stringify(queue)}`,
      node: { address },
    });
  }

  /** RabbitMQ checks the token after it has answered, and closes the connection if it is no good. */
  async renewToken(token: string): Promise<void> {
    const { status } = await this.request('PUT', '/auth/tokens', Buffer.from(token));
    if (status !== NO_CONTENT) throw new SecurityError(`RabbitMQ answered the new token with the status ${status}.`);
  }

  /** The body of the reply. `purpose` completes "would not ..." in a refusal. */
  async call(verb: string, path: string, request: AmqpValue, purpose: string): Promise<unknown> {
    const { status, body } = await this.request(verb, path, request);
    return checked(status, body, purpose);
  }

  unlessBlocked(work: Promise<unknown>): Promise<void> {
    return this.#pair.unlessBlocked(work);
  }
}

/** RabbitMQ gives these the status 400, as it does a bad request, though they end when a node is back. */
const AWAY = [
  /is down or inaccessible|stopped by supervisor|crashed and failed to restart|stopping or being demoted/,
  /due to timeout|timed out/,
  /Cannot declare (a queue|quorum queue in vhost) on node/,
];

/** The body of a reply, unless its status is a refusal. */
export function checked(status: number, body: unknown, purpose: string, advice = ''): unknown {
  if (status < 300) return body;
  const message = `RabbitMQ would not ${purpose} (status ${status}): ${JSON.stringify(String(body).slice(0, 1000))}${advice}`;
  // Names are quoted in the text, and must not be taken for its reason.
  const reason = String(body).replaceAll(/ '[^']*'/g, '');
  const passes = status >= 500 || (status === 400 && AWAY.some((text) => text.test(reason)));
  if (passes) throw new JmsError(message, { retryable: true });
  if (status !== 403) throw new InvalidDestinationError(message);
  throw reason.includes('queue limit') ? new ResourceAllocationError(message) : new SecurityError(message);
}

export function mapOf(record: Readonly<Record<string, AmqpValue>>): Map<AmqpValue, AmqpValue> {
  return new Map(Object.entries(record));
}
