import {
  type Connection,
  ConnectionFactory,
  type ConnectionFactoryOptions,
  type ContextOptions,
  type JmsError,
} from 'rhea-jms';
import { onTestFinished } from 'vitest';

/** A connection that is closed when the test ends. */
export async function connect({ url }: { url: string }, options?: Partial<ConnectionFactoryOptions>) {
  const connection = await new ConnectionFactory({ url, ...options }).createConnection();
  onTestFinished(() => connection.close());
  return connection;
}

/** A context that is closed when the test ends. */
export async function open(
  { url }: { url: string },
  { acknowledge, autoStart, ...options }: Partial<ConnectionFactoryOptions> & ContextOptions = {},
) {
  const context = await new ConnectionFactory({ url, ...options }).createContext({ acknowledge, autoStart });
  onTestFinished(() => context.close());
  return context;
}

export function errorsOf(connection: Connection): JmsError[] {
  const errors: JmsError[] = [];
  connection.setExceptionListener((error) => errors.push(error));
  return errors;
}

export function statsOf(connection: Connection) {
  const [first] = connection.stats().consumers;
  if (first === undefined) throw new Error('The connection has no consumer');
  return first;
}

/** Resolves when the broker has read all that the connection wrote before. */
export async function roundTrip(connection: Connection): Promise<void> {
  await (await connection.createSession()).close();
}

/** A session on a started connection that is closed when the test ends. */
export async function startedSession(target: { url: string }, options?: Partial<ConnectionFactoryOptions>) {
  const connection = await connect(target, options);
  await connection.start();
  return { connection, session: await connection.createSession() };
}
