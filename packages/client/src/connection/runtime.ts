import { BoundedMap } from '@rhea-jms/flow';
import createDebug from 'debug';
import { TimeSlice } from '../async/time-slice';
import { brokerIdsOf } from '../brokers/detect';
import type { Epoch } from '../failover/dialer';
import { Failover } from '../failover/failover';
import { keepTokenFresh } from '../failover/token-renewal';
import { IllegalStateError, type JmsError } from '../message/errors';
import type { ConnectionSettings } from '../options/settings';
import { AbandonedAttaches } from './abandoned-attaches';
import { BodyCopies } from './body-copies';
import { Declarations } from './declarations';
import { type BrokerAddress, type ConnectionDiagnostic, channels } from './diagnostics';
import { ErrorReporter } from './error-reporter';
import { LostReaders } from './health';
import { RunningListeners } from './running-listeners';
import { SendPermissions } from './send-permissions';
import type { ConsumerStats, PoolStats } from './stats';
import { Subscriptions } from './subscriptions';
import { TemporaryDestinations } from './temporary';

const log = createDebug('rhea-jms:jms');
const MAX_FAILURE_COUNTS = 10_000;
const NEVER_STARTED_WARNING_MS = 5000;

/** A consumer or pool, as its connection's start and stop see it. */
export interface Startable {
  /** Set while it has no listener. */
  readonly withoutListener?: boolean;
  readonly receivers: readonly { hold(hold: 'stopped'): void; lift(hold: 'stopped'): void }[];
  /** Resolves when a hold has taken effect: credit is withdrawn and messages are returned. */
  cameToRest(): Promise<void>;
  stats(): ConsumerStats | PoolStats;
}

/** A session or pool, as the end of its connection sees it. */
export interface Closable {
  readonly healthChecks?: ReadonlySet<() => string | undefined>;
  closeAfter(listenersEnded: Promise<unknown>, listenersRunning: boolean): Promise<void>;
  end(error: JmsError | undefined): void;
}

export interface ConnectionHooks {
  interrupted(error: JmsError): void;
  restored(epoch: Epoch): void;
  failed(error: JmsError): void;
}

/** What all the objects of one connection share. */
export class Runtime {
  readonly settings: ConnectionSettings;
  readonly failover: Failover;
  readonly listeners = new RunningListeners();
  readonly errors = new ErrorReporter();
  readonly timeSlice = new TimeSlice();
  /**
   * The attempts so far of messages that went back to the broker at a pause or a lost link. Brokers do not see the
   * attempts that are made in the client. `counted` is the broker's own count, for a broker that keeps one and does not
   * show it.
   */
  readonly failureCounts = new BoundedMap<string, { attempts: number; counted: number }>(MAX_FAILURE_COUNTS);
  readonly abandonedAttaches = new AbandonedAttaches();
  readonly subscriptions: Subscriptions;
  readonly temporaries: TemporaryDestinations;
  readonly declarations: Declarations;
  readonly sendPermissions = new SendPermissions();
  readonly bodyCopies = new BodyCopies();
  readonly closables = new Set<Closable>();
  readonly startables = new Set<Startable>();
  readonly lostReaders = new LostReaders();
  readonly pendingSends = { count: 0, bytes: 0 };
  /** The broker that the connection reached last. */
  broker!: BrokerAddress;
  brokerIds: readonly string[] = [];
  started = false;
  everStarted = false;
  /** Set as soon as a close begins. */
  closing = false;
  #warningTimer: NodeJS.Timeout | undefined;

  constructor(settings: ConnectionSettings, hooks: ConnectionHooks) {
    this.settings = settings;
    this.failover = new Failover(settings, {
      prepare: async (epoch) => {
        await this.temporaries.remakeAll(epoch);
        await this.declarations.restore(epoch, (error) => this.report(error));
        this.#noteBroker(epoch);
        keepTokenFresh(epoch, settings.connectTimeoutMs, (error) => this.report(error));
      },
      troubled: (error) => this.report(error),
      ...hooks,
    });
    this.subscriptions = new Subscriptions(this.failover, this.abandonedAttaches);
    this.temporaries = new TemporaryDestinations(this.failover, (error) => this.report(error));
    this.declarations = new Declarations(this.failover);
  }

  /** For an error that has no caller to go to. */
  report(error: JmsError): void {
    this.errors.report(error);
  }

  publish(event: ConnectionDiagnostic['event'], error?: JmsError): void {
    log('connection %s', event);
    if (!channels.connection.hasSubscribers) return;
    const diagnostic: ConnectionDiagnostic = { event, connectionId: this.failover.id, broker: this.broker, error };
    queueMicrotask(() => channels.connection.publish(diagnostic));
  }

  checkNotClosing(): void {
    if (this.closing) throw closedError('connection', this.failover.error);
  }

  /** Warns if a listener is set and the connection is never started. It is a common mistake, with no other symptom. */
  listenerWaits(): void {
    if (this.everStarted) return;
    this.#warningTimer ??= setTimeout(() => {
      if (this.everStarted || this.closing) return;
      if ([...this.startables].every(({ withoutListener }) => withoutListener)) {
        this.#warningTimer = undefined;
        return;
      }
      process.emitWarning('A listener is waiting on a connection that was never started. Call connection.start().', {
        code: 'RHEA_JMS_NEVER_STARTED',
      });
    }, NEVER_STARTED_WARNING_MS).unref();
  }

  #noteBroker({ amqp, dialect }: Epoch): void {
    this.broker = { host: amqp.endpoint.host, port: amqp.endpoint.port, family: dialect.traits.family };
    this.brokerIds = brokerIdsOf(amqp.peer, amqp.endpoint, this.settings.endpoints);
  }
}

/** `cause` is what closed it, if the application did not. */
export function closedError(what: string, cause: JmsError | undefined): IllegalStateError {
  const unasked = cause instanceof IllegalStateError ? undefined : cause;
  return new IllegalStateError(`The ${what} is closed.${unasked ? ` ${unasked.message}` : ''}`, { cause: unasked });
}
