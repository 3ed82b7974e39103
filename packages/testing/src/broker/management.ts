import { TEST_BROKER_MANAGEMENT } from '@rhea-jms/client/brokers/generic/dialect';
import { encodeMessage } from '@rhea-jms/client/codec/encode-message';
import { Refusal } from '../wire/refusal';
import { Destination } from './destination';
import type { Queue } from './queue';
import { StoredMessage } from './stored-message';

/** What the management node needs of the broker's destinations. */
interface Managed {
  resolve(name: string | undefined): Destination;
  managed(name: string): Queue | undefined;
}

/** Answers `rhea-jms/admin`, whose requests are `{ operation, name }` as JSON. A missing queue gives an empty reply. */
export class ManagementNode extends Destination {
  readonly #destinations: Managed;

  constructor(destinations: Managed) {
    super(TEST_BROKER_MANAGEMENT);
    this.#destinations = destinations;
  }

  put(message: StoredMessage): void {
    const request = message.content(0);
    const { operation, name, index } = Object(request.body);
    if (typeof name !== 'string' || !Object.hasOwn(operations, operation))
      throw new Refusal('amqp:invalid-field', 'That is no request of rhea-jms/admin.');
    const replies = this.#destinations.resolve(request.replyTo);
    const queue = this.#destinations.managed(name);
    const result = queue && operations[operation as keyof typeof operations](queue, index);
    replies.put(new StoredMessage(encodeMessage(result ?? null, { correlationId: request.correlationId }), ''));
  }
}

const operations = {
  inspect: ({ depth, due, unsettled, consumerCount }: Queue) => ({ depth, due, unsettled, consumers: consumerCount }),
  purge: (queue: Queue) => queue.purge(),
  delayed: (queue: Queue, index: number) => queue.delayed[index]?.encode(0),
};
