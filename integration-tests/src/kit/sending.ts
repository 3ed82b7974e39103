import { ConnectionFactory, type Destination, type SendOptions, type Session } from 'rhea-jms';
import { range } from './numbers';

export interface Filling {
  /** The first number; 0 by default. */
  readonly from?: number;
  readonly optionsOf?: (n: number) => SendOptions;
}

/** Sends `count` confirmed messages whose bodies are `{ n }`, in order, from a connection of its own. */
export async function fill(
  target: { url: string },
  destination: Destination,
  count: number,
  { from, optionsOf }: Filling = {},
): Promise<void> {
  await using context = await new ConnectionFactory({ url: target.url }).createContext();
  const producer = await context.createProducer(destination);
  await Promise.all(range(count, from).map((n) => producer.send({ n }, optionsOf?.(n))));
}

export async function sendAll(session: Session, destination: Destination, bodies: readonly unknown[]): Promise<void> {
  await Promise.all(bodies.map((body) => session.send(destination, body)));
}
