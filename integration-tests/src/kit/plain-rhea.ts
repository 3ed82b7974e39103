import { once } from 'node:events';
import rhea, { type Connection, type Message, type Source } from 'rhea';
import { onTestFinished } from 'vitest';
import { type Admin, accounts, type Endpoint } from '../launchers';
import { withConnection } from '../launchers/plain-connection';
import { uniqueName } from './names';

export { withConnection };

export function terminus({ kind }: { kind: string }, queue: string): Source {
  return { address: kind === 'rabbitmq' ? `/queues/${queue}` : queue, capabilities: ['queue'] };
}

/** Opens a connection that closes with the test. */
export function connectPlain({ host, port }: Endpoint, options: object = accounts.main): Promise<Connection> {
  const container = rhea.create_container();
  const connection = container.connect({ host, port, reconnect: false, ...options });
  onTestFinished(() => connection.close());
  return new Promise((resolve, reject) => {
    container.on('connection_open', () => resolve(connection));
    for (const event of ['connection_error', 'disconnected']) container.on(event, ({ error }) => reject(error));
    // RabbitMQ follows a forced close with a second one, which rhea would print as a protocol error.
    container.on('error', reject).on('protocol_error', reject);
  });
}

/** Makes a queue that is deleted after the test. */
export async function newPlainQueue({ admin }: { admin: Admin }, prefix = 'launchers'): Promise<string> {
  const queue = uniqueName(prefix);
  await admin.createQueue(queue);
  onTestFinished(() => admin.deleteQueue(queue));
  return queue;
}

/** Sends as a program that knows nothing of JMS would. A string is the body of a durable message. */
export async function sendPlain(connection: Connection, target: Source, messages: (string | Message)[]): Promise<void> {
  const sender = connection.open_sender({ target });
  await once(sender, 'sendable');
  for (const message of messages) {
    sender.send(typeof message === 'string' ? { body: message, durable: true } : message);
    await once(sender, 'accepted');
  }
}

/** Sends to a queue that exists, from a connection of its own. */
export function sendForeign(target: { family: string; port: number }, queue: string, messages: Message[]) {
  return withConnection({ host: '127.0.0.1', port: target.port }, (connection) =>
    sendPlain(connection, terminus({ kind: target.family }, queue), messages),
  );
}

/** A message that says that it is JSON. */
export function labelledJson(text: string, fields: object = {}): Message {
  const body = rhea.message.data_section(Buffer.from(text));
  return { durable: true, content_type: 'application/json', body, ...fields };
}
