import { accounts, urlFor } from './accounts';
import type { Certificates } from './certificates';
import { withConnection } from './plain-connection';
import { LOOPBACK } from './ports';
import { Sandbox } from './sandbox';
import { waitUntil } from './wait-until';

/** Where a broker listens. Descriptions are plain data, so that they can pass to other processes as JSON. */
export interface Endpoint {
  /** With the main account's credentials. */
  readonly url: string;
  readonly host: string;
  readonly port: number;
}

export interface TlsListeners extends Certificates {
  /** Takes a password. */
  readonly port: number;
  /** Takes the client certificate, with SASL EXTERNAL. */
  readonly mutualPort: number;
}

export type KillSignal = 'SIGTERM' | 'SIGKILL';

/** What runs a broker: a local process or a container. */
export interface Runner {
  /** Does nothing if it is running. */
  start(): Promise<void>;
  /** Resolves once it has exited. */
  kill(signal: KillSignal): Promise<void>;
  isRunning(): Promise<boolean>;
  /** The end of its output. */
  log(): Promise<string>;
}

/** Control of a broker, for the process that launched it. */
export interface Lifecycle extends AsyncDisposable {
  /** Ends the broker and keeps its data. Resolves once it has exited. */
  kill(signal: KillSignal): Promise<void>;
  /** Starts it on the same ports and data, after a SIGTERM if it is still running. Resolves once it takes logins. */
  restart(): Promise<void>;
  /** Ends it for good and removes its data. */
  stop(): Promise<void>;
  /** The end of its output. */
  log(): Promise<string>;
}

export interface Cluster<Node> extends AsyncDisposable {
  readonly nodes: readonly Node[];
  /** Ends every node and removes their data. */
  stop(): Promise<void>;
}

export function endpointAt(port: number): Endpoint {
  return { url: urlFor({ host: LOOPBACK, port }, accounts.main), host: LOOPBACK, port };
}

/** Gives `launch` a sandbox, which is cleared if it fails and otherwise by the result's `stop()`. */
export async function launchInSandbox<T extends object>(
  name: string,
  launch: (sandbox: Sandbox) => Promise<T>,
): Promise<T & AsyncDisposable & { stop(): Promise<void> }> {
  const sandbox = new Sandbox(name);
  const stop = () => sandbox.clear();
  try {
    return { ...(await launch(sandbox)), stop, [Symbol.asyncDispose]: stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** A broker that lives as long as its sandbox: one node of a cluster. */
export type NodeLifecycle = Pick<Lifecycle, 'kill' | 'restart' | 'log'>;

/** Starts `runner` and waits until the server at `endpoint` takes a login, by default one of AMQP. */
export async function bringUp(
  name: string,
  endpoint: Endpoint,
  runner: Runner,
  logIn = () => withConnection(endpoint, async () => true),
): Promise<NodeLifecycle> {
  const start = async () => {
    await runner.start();
    try {
      await waitUntil(`${name} takes a login`, async () => {
        if (!(await runner.isRunning())) throw new Error('it exited');
        return logIn().catch(() => false);
      });
    } catch (error) {
      throw new Error(`${name} did not start (${error}). Its output ends:\n${await runner.log()}`);
    }
  };
  await start();
  return {
    kill: (signal) => runner.kill(signal),
    log: () => runner.log(),
    async restart() {
      await runner.kill('SIGTERM');
      await start();
    },
  };
}
