import { type FaultProxy, startFaultProxy } from '@rhea-jms/testing/fault-proxy';
import { type PeerDefaults, type ScriptedPeer, startScriptedPeer } from '@rhea-jms/testing/scripted-peer';
import {
  type Connection,
  ConnectionFactory,
  type ConnectionFactoryOptions,
  type ConsumerOptions,
  type Destination,
  type JmsError,
} from 'rhea-jms';
import { expect, onTestFinished, vi } from 'vitest';
import { encodeMessage } from '../../src/codec/encode-message';

function closedAfterTest<Resource extends { close(): Promise<void> }>(resource: Resource) {
  onTestFinished(() => resource.close());
  return resource;
}

export const startPeer = async (defaults?: PeerDefaults) => closedAfterTest(await startScriptedPeer(defaults));

/** A fault proxy that stands in for the broker: its `url` has the same login. It keeps every frame, unless told not to. */
export async function proxyTo({ port, url }: { port: number; url: string }, { record = true } = {}) {
  const proxy = closedAfterTest(await startFaultProxy({ port, record }));
  return Object.assign(proxy, { url: url.replace(`:${port}`, `:${proxy.port}`) });
}

/** A connection that is closed when the test ends, and all that it has told the application. */
export async function watch(url: string, options?: Partial<ConnectionFactoryOptions>) {
  const factory = new ConnectionFactory({ url, closeTimeoutMs: 5000, ...options });
  const connection = closedAfterTest(await factory.createConnection());
  const interruptions: JmsError[] = [];
  const restorations: string[] = [];
  const exceptions: JmsError[] = [];
  connection.on('interrupted', (error) => interruptions.push(error));
  connection.on('restored', ({ address }) => restorations.push(address));
  connection.setExceptionListener((error) => exceptions.push(error));
  const restored = (count = 1) => expect.poll(() => restorations.length, { timeout: 50_000 }).toBe(count);
  const interrupted = (count = 1) => expect.poll(() => interruptions.length).toBe(count);
  return { connection, interruptions, restorations, exceptions, restored, interrupted };
}

type Watched = Awaited<ReturnType<typeof watch>>;

/** Cuts the connection and waits until it is back. */
export async function bounce(proxy: FaultProxy, client: Watched) {
  const count = client.restorations.length + 1;
  proxy.cut();
  await client.restored(count);
}

/** Cuts the connection and keeps it down until `proxy.heal()`. */
export async function takeDown(proxy: FaultProxy, client: Watched) {
  const count = client.interruptions.length + 1;
  proxy.refuse();
  proxy.cut();
  await client.interrupted(count);
}

/** What a process sees when it runs again after standing still. */
export function freeze(ms: number) {
  const { now } = Date;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + ms);
  onTestFinished(() => clock.mockRestore());
}

/** A consumer on a session of its own, and the bodies that its listener has had. */
export async function listen(connection: Connection, destination: Destination, options?: ConsumerOptions) {
  const bodies: unknown[] = [];
  const consumer = await (await connection.createSession()).createConsumer(destination, options);
  consumer.setMessageListener(({ body }) => void bodies.push(body));
  return { consumer, bodies };
}

/** What the promise rejects with. Any other end fails the test. */
export function failure(promise: Promise<unknown>) {
  return promise.then(
    () => Promise.reject(new Error('It did not fail')),
    (error) => error,
  );
}

export const encoded = (body: unknown) => encodeMessage(body, {});

/** The peer's end of the client's newest receiver, once it has credit. */
export async function creditedLink(peer: ScriptedPeer) {
  const newest = () =>
    peer.connections.at(-1)?.links.findLast(({ attach, detached }) => attach.role === 'receiver' && !detached);
  await expect.poll(() => newest()?.credit ?? 0).toBeGreaterThan(0);
  return newest();
}
