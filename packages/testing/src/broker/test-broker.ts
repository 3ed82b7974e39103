import { destinationNamed } from '@rhea-jms/client/brokers/naming';
import { checkArguments } from '@rhea-jms/client/message/check-arguments';
import { describeType } from '@rhea-jms/client/options/check';
import type { Queue, Stream } from 'rhea-jms';
import { ConfigurationError, ConnectionError, InvalidDestinationError } from 'rhea-jms';
import { LOOPBACK, listenOnLoopback } from '../wire/loopback-server';
import { Refusal } from '../wire/refusal';
import { type BrokerState, ClientConnection } from './client-connection';
import { Destinations } from './destinations';
import { settingsOf, type TestBrokerOptions } from './options';
import { VirtualHost } from './rabbitmq/virtual-host';
import { NamedSubscriptions } from './subscriptions';
import { type WaitingMessage, waitingMessage } from './waiting-message';

/** A queue or stream, as from `queue()`, or its name. */
export type QueueOrName = string | Queue | Stream;

/** A running in-memory broker. It is a test double: it stores nothing, and refuses what it does not model. */
export interface TestBroker extends AsyncDisposable {
  /** `amqp://127.0.0.1:<port>`, with no login. */
  readonly url: string;
  /** The port that it listens on. */
  readonly port: number;
  /**
   * How many messages wait in a queue, delayed ones included. Those that are out with a consumer do not count.
   * Throws `InvalidDestinationError` if there is no such queue.
   */
  depth(queue: QueueOrName): number;
  /**
   * The messages that `depth` counts, in the order of their delivery, with the delayed ones last. They stay in the queue.
   * A destination's `format` is applied, and its schema is not.
   */
  messages<Input = unknown>(queue: string | Queue<unknown, Input> | Stream<unknown, Input>): WaitingMessage<Input>[];
  /**
   * How many consumers are attached to a queue, with credit or without. Browsers do not count. Throws
   * `InvalidDestinationError` if there is no such queue.
   */
  consumerCount(queue: QueueOrName): number;
  /** Makes a queue, unless it exists. */
  createQueue(queue: QueueOrName): void;
  /** Deletes a queue and its messages, if it exists. Its links are closed with `amqp:resource-deleted`. */
  deleteQueue(queue: QueueOrName): void;
  /** Cuts every connection with no close frame, as a network fault does. Messages stay, and clients can come back. */
  dropConnections(): void;
  /** Closes every connection with `amqp:connection:forced`, and stops listening. It can be called again. */
  close(): Promise<void>;
}

/** Starts an in-memory AMQP 1.0 broker on 127.0.0.1, for tests. */
export async function startTestBroker(options?: TestBrokerOptions): Promise<TestBroker> {
  checkArguments('startTestBroker()', arguments, 1);
  const settings = settingsOf(options);
  const destinations = new Destinations(settings.autoCreates);
  const virtualHost = settings.like && new VirtualHost(settings.autoCreates);
  const queues = virtualHost ?? destinations;
  const state: BrokerState = {
    settings,
    destinations,
    virtualHost,
    subscriptions: new NamedSubscriptions(),
    connections: new Set(),
  };
  const server = await listenOnLoopback(settings, (socket) => new ClientConnection(socket, state)).catch((cause) => {
    throw new ConnectionError(`The test broker cannot listen on ${LOOPBACK}:${settings.port}: ${cause.code}.`, {
      cause,
    });
  });

  function existing(given: QueueOrName) {
    const name = nameOf(given);
    const queue = queues.inspect(name);
    if (queue) return queue;
    throw new InvalidDestinationError(`The test broker has no queue ${JSON.stringify(name)}.`);
  }

  async function close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    const shutdown = new Refusal('amqp:connection:forced', 'The test broker is shutting down.');
    for (const connection of state.connections) connection.close(shutdown);
    queues.deleteAll();
    await server.close();
  }

  return {
    url: server.url,
    port: server.port,
    depth(name) {
      checkArguments('depth()', arguments, 1);
      return existing(name).depth;
    },
    messages<Input>(given: string | Queue<unknown, Input> | Stream<unknown, Input>) {
      checkArguments('messages()', arguments, 1);
      const queue = isQueue(given) ? given : destinationNamed(given as string, 'queue');
      return existing(queue.name)
        .waiting()
        .map((bytes) => waitingMessage(bytes, queue, settings) as WaitingMessage<Input>);
    },
    consumerCount(name) {
      checkArguments('consumerCount()', arguments, 1);
      return existing(name).consumerCount;
    },
    createQueue(name) {
      checkArguments('createQueue()', arguments, 1);
      queues.createQueue(nameOf(name));
    },
    deleteQueue(name) {
      checkArguments('deleteQueue()', arguments, 1);
      for (const each of virtualHost?.partsOf(nameOf(name)) ?? [nameOf(name)]) queues.deleteQueue(each);
    },
    dropConnections() {
      checkArguments('dropConnections()', arguments, 0);
      for (const connection of state.connections) connection.drop();
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

function isQueue(given: unknown): given is Queue | Stream {
  return ['queue', 'stream'].includes(Object(given).kind);
}

function nameOf(given: QueueOrName): string {
  const name = isQueue(given) ? given.name : given;
  if (typeof name === 'string' && name !== '') return name;
  const what = Object(given).kind === 'topic' ? 'a topic' : describeType(given);
  throw new ConfigurationError(`The test broker takes a queue or its name, not ${what}.`);
}
