import { type Account, accounts } from './accounts';
import {
  type JavaDestination,
  type JavaHeaders,
  type JavaMessage,
  type ReceivedJavaMessage,
  readMessage,
  type WireMessage,
  writeDestination,
  writeMessage,
} from './java-messages';
import { type Call, launchJvm } from './jvm';

const RECEIVE_TIMEOUT_MS = 20_000;

interface Waiting {
  /** 20 s by default. As in JMS it must be above 0. */
  readonly timeoutMs?: number;
}

export interface JavaConnectionOptions {
  readonly account?: Account;
  readonly clientId?: string;
  readonly messageIdType?: 'DEFAULT' | 'UUID' | 'UUID_STRING' | 'PREFIXED_UUID_STRING';
  /** 0 by default, so that a consumer takes a message only during `receive`. */
  readonly prefetch?: number;
  /** More options of a Qpid URI, such as `{ 'jms.populateJMSXUserID': true }`. */
  readonly uriOptions?: Record<string, string | number | boolean>;
}

export interface JavaConsumerOptions {
  readonly selector?: string;
  readonly noLocal?: boolean;
  /** One that is not shared is durable. */
  readonly subscription?: { readonly name: string; readonly shared?: boolean; readonly durable?: boolean };
}

interface Closable {
  close(): Promise<void>;
}

export interface JavaConsumer extends Closable {
  /** Acknowledges the message, or gives null when time is up. */
  receive(options?: Waiting): Promise<ReceivedJavaMessage | null>;
}

/** A started Qpid JMS connection. A Java exception rejects with its class and message. */
export interface JavaConnection extends Closable {
  /** Gives the headers that the message has after `send`. */
  send(destination: JavaDestination, message: JavaMessage): Promise<JavaHeaders>;
  /** Receives one message, on a consumer made for it. */
  receive(destination: JavaDestination, options?: Waiting): Promise<ReceivedJavaMessage | null>;
  createConsumer(destination: JavaDestination, options?: JavaConsumerOptions): Promise<JavaConsumer>;
  unsubscribe(name: string): Promise<void>;
  /** Sends with a temporary queue as its reply-to, and waits there. */
  request(
    destination: JavaDestination,
    message: JavaMessage,
    options?: Waiting,
  ): Promise<{ request: JavaHeaders; reply: ReceivedJavaMessage | null }>;
  /**
   * Answers each request with its own body and the property `answeredBy: 'java'`, correlated by the request's
   * correlation id or else its message id.
   */
  respond(destination: JavaDestination): Promise<Closable>;
}

export interface JavaPeer extends AsyncDisposable {
  connect(broker: { host: string; port: number }, options?: JavaConnectionOptions): Promise<JavaConnection>;
  /** The end of what the JVM wrote to standard error. */
  log(): string;
  stop(): Promise<void>;
}

function qpidUri({ host, port }: { host: string; port: number }, options: JavaConnectionOptions): string {
  const { clientId, messageIdType = 'DEFAULT', prefetch = 0, uriOptions } = options;
  const query = Object.entries({
    ...(clientId === undefined ? {} : { 'jms.clientID': clientId }),
    'jms.messageIDPolicy.messageIDType': messageIdType,
    'jms.prefetchPolicy.all': prefetch,
    // A send that is not persistent would otherwise return before the broker has it.
    'jms.forceSyncSend': true,
    ...uriOptions,
  }).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  return `amqp://${host}:${port}?${query.join('&')}`;
}

function viewConnection(call: Call, handle: number): JavaConnection {
  const closable = (handle: number): Closable => ({ close: async () => void (await call('close', { handle })) });
  const createConsumer: JavaConnection['createConsumer'] = async (destination, options) => {
    const consumer = await call<number>('consume', { handle, destination: writeDestination(destination), ...options });
    return {
      ...closable(consumer),
      receive: async ({ timeoutMs = RECEIVE_TIMEOUT_MS } = {}) =>
        readMessage(await call('receive', { handle: consumer, timeoutMs })),
    };
  };
  return {
    ...closable(handle),
    createConsumer,
    send: async (destination, message) =>
      call('send', { handle, destination: writeDestination(destination), message: writeMessage(message) }),
    unsubscribe: async (name) => void (await call('unsubscribe', { handle, name })),
    respond: async (destination) =>
      closable(await call('respond', { handle, destination: writeDestination(destination) })),
    async receive(destination, options) {
      const consumer = await createConsumer(destination);
      return consumer.receive(options).finally(consumer.close);
    },
    async request(destination, message, { timeoutMs = RECEIVE_TIMEOUT_MS } = {}) {
      const fields = { handle, destination: writeDestination(destination), message: writeMessage(message), timeoutMs };
      const { request, reply } = await call<{ request: JavaHeaders; reply: WireMessage | null }>('request', fields);
      return { request, reply: readMessage(reply) };
    },
  };
}

/** Starts a JVM that runs Qpid JMS. One serves any number of connections, so a test file needs only one. */
export async function launchJavaPeer(): Promise<JavaPeer> {
  const { call, stop, log } = await launchJvm('peer', 'Peer');
  return {
    stop,
    [Symbol.asyncDispose]: stop,
    log,
    async connect(broker, options = {}) {
      const login = options.account ?? accounts.main;
      return viewConnection(call, await call('connect', { uri: qpidUri(broker, options), ...login }));
    },
  };
}
