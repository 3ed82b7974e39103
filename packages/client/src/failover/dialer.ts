import { setTimeout as sleep } from 'node:timers/promises';
import { errorText } from '@rhea-jms/flow';
import createDebug from 'debug';
import { AmqpConnection, Redirect } from '../amqp/connection';
import { AmqpLinkPair } from '../amqp/link-pair';
import { LOGIN_REFUSED } from '../amqp/login';
import { proberOn } from '../amqp/probe';
import { abortable, throwIfAborted } from '../async/abort';
import { dialectFor } from '../brokers/detect';
import type { Dialect } from '../brokers/dialect';
import type { LinkSpec } from '../brokers/link-spec';
import { ConnectionError, InvalidClientIdError, type JmsError, TimeoutError } from '../message/errors';
import type { ConnectionSettings, Endpoint } from '../options/settings';
import { jitteredDelay } from './back-off';
import { endpointNamedBy, Hosts } from './hosts';

const log = createDebug('rhea-jms:failover');
const MAX_REDIRECTS = 5;
/** If the broker closes a connection sooner than this, it will probably do so again, so the back-off keeps growing. */
const MIN_UPTIME_MS = 1000;

/** The life of one physical connection. Nothing made in one epoch is valid in the next. */
export interface Epoch {
  readonly amqp: AmqpConnection;
  readonly dialect: Dialect;
}

/** Decides which host to try, and when. */
export class Dialer {
  /** Why the latest attempt failed. */
  lastError: JmsError | undefined;
  readonly #settings: ConnectionSettings;
  readonly #connectionId: string;
  readonly #hosts: Hosts;
  #containerId: string;
  #freezes = 0;
  /** How many passes over the hosts have been made since the last complete recovery. */
  #passes = 0;
  #waits = 0;
  #connectedAt = 0;

  constructor(settings: ConnectionSettings, connectionId: string) {
    this.#settings = settings;
    this.#connectionId = connectionId;
    this.#containerId = containerIdOf(settings, connectionId);
    this.#hosts = new Hosts(settings.endpoints, settings.reconnect);
  }

  /** Begins a new outage, after a connection that had all its links. */
  outageBegan({ condition, code }: JmsError): void {
    const thrownOut = condition !== undefined || code === 'PROTOCOL_ERROR';
    this.#passes = 0;
    if (!thrownOut || performance.now() - this.#connectedAt > MIN_UPTIME_MS) this.#waits = 0;
  }

  /**
   * `lost` is the connection to replace, if any. `prepare` runs on each new connection, and fails the attempt if it
   * rejects.
   */
  async dial(
    lost: AmqpConnection | undefined,
    prepare: (epoch: Epoch) => Promise<void>,
    signal: AbortSignal,
  ): Promise<Epoch> {
    const { reconnect } = this.#settings;
    const passes = lost ? reconnect.maxAttempts : reconnect.startupAttempts;
    if (lost && this.#passes >= passes) throw lost.error;
    // Use a new container id. Artemis refuses the old one until the old socket times out, which is too long for a
    // waiting send.
    if (lost?.lostInFreeze)
      this.#containerId = containerIdOf(this.#settings, `${this.#connectionId}-${++this.#freezes}`);
    for (let first = true; ; first = false) {
      if (lost || !first) {
        const waitMs = (first && reconnect.firstDelayMs) || jitteredDelay(reconnect, ++this.#waits);
        await sleep(waitMs, undefined, { signal }).catch(() => throwIfAborted(signal));
      }
      this.#passes++;
      const endpoints = this.#hosts.pass(lost?.endpoint);
      const redirected = first && lost && redirectOf(lost.error, lost.endpoint);
      if (redirected) endpoints.unshift(redirected);
      const errors: JmsError[] = [];
      for (const endpoint of endpoints) {
        try {
          return await this.#attempt(endpoint, prepare, signal, 0);
        } catch (thrown) {
          throwIfAborted(signal);
          const error = thrown as JmsError;
          if (log.enabled) log('%s', errorText(error));
          this.lastError = error;
          if (error.condition === LOGIN_REFUSED) throw error;
          errors.push(error);
        }
      }
      // A refused client id is worth retrying, because our own half-dead connection may still hold it.
      const isFatal = errors.every(
        (error) => !error.retryable && error.code !== 'BROKER_ERROR' && !(error instanceof InvalidClientIdError),
      );
      this.lastError = summaryOf(errors);
      if (isFatal || this.#passes >= passes) throw this.lastError;
    }
  }

  async #attempt(
    endpoint: Endpoint,
    prepare: (epoch: Epoch) => Promise<void>,
    signal: AbortSignal,
    redirects: number,
  ): Promise<Epoch> {
    const settings = this.#settings;
    let amqp: AmqpConnection | undefined;
    try {
      const opened = await AmqpConnection.open(endpoint, settings, this.#containerId, signal);
      amqp = opened;
      const timeoutMs = settings.requestTimeoutMs ?? settings.connectTimeoutMs;
      const links = {
        linkPair: (spec: LinkSpec) => new AmqpLinkPair(opened, spec, timeoutMs),
        prober: proberOn(opened, timeoutMs),
      };
      const epoch = { amqp, dialect: dialectFor(amqp.peer, amqp.endpoint, settings, this.#containerId, links) };
      const reconnecting = this.#connectedAt > 0;
      await abortable(
        reconnecting ? epoch.dialect.unlessBlocked(reclaimClientId(epoch)) : epoch.dialect.claimClientId(),
        signal,
      );
      await abortable(prepare(epoch), signal);
      if (amqp.error) throw amqp.error;
      this.#hosts.learn(amqp.peer.properties.get('failover-server-list'), endpoint);
      this.lastError = undefined;
      this.#connectedAt = performance.now();
      log('connected to %s (%s)', amqp.address, epoch.dialect.broker);
      return epoch;
    } catch (error) {
      amqp?.destroy(error as JmsError);
      const target = redirects < MAX_REDIRECTS && redirectOf(error, endpoint);
      if (!target) throw error;
      return this.#attempt(target, prepare, signal, redirects + 1);
    }
  }
}

/** Brokers list a connection by its container id, which must differ between the replicas of one service. */
function containerIdOf({ clientId, connectionName }: ConnectionSettings, connectionId: string): string {
  if (clientId !== undefined || connectionName === undefined) return clientId ?? connectionId;
  // Brokers paste the id into selectors and the names of queues.
  return `${connectionName.replace(/[^\w-]+/g, '-').slice(0, 64)}-${connectionId}`;
}

/** This may go on after its connection attempt has succeeded, so a refusal closes the connection. */
async function reclaimClientId({ amqp, dialect }: Epoch): Promise<void> {
  while (amqp.error === undefined) {
    try {
      return await dialect.claimClientId();
    } catch (error) {
      if (!(error instanceof TimeoutError)) amqp.destroy(error as JmsError);
    }
  }
  throw amqp.error;
}

function redirectOf(error: unknown, from: Endpoint): Endpoint | undefined {
  return error instanceof Redirect ? endpointNamedBy(error.target, from) : undefined;
}

/** Uses a single error if there was one host, or if one error is not retryable and so says more than the others. */
function summaryOf(errors: JmsError[]): JmsError {
  const telling = errors.length === 1 ? errors[0] : errors.find((error) => !error.retryable);
  if (telling) return telling;
  const messages = errors.map((error) => error.message).join(' | ');
  return new ConnectionError(`No broker could be reached: ${messages}`, { cause: new AggregateError(errors) });
}
