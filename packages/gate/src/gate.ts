import { setImmediate } from 'node:timers/promises';
import { type AnyReceiver, type ContextOf, consumptionOf } from './consumption';
import { GateError, wrongArgument } from './error';
import { GatedReceiver } from './gated-receiver';
import { Membership } from './membership';
import {
  type AdoptOptions,
  adoptRules,
  type ConsumeOptions,
  checkArguments,
  checkOptions,
  consumeRules,
  DEFAULT_TIMEOUT_MS,
  type FoundReceiver,
  type GateOptions,
  type IdleOptions,
  idleRules,
  type ShutdownOptions,
  settingsFrom,
  type WaitOptions,
  waitRules,
} from './options';
import { catchLink, checkInternals, eventsOf, linkOf, ReceiverWatch, rheaParentOf } from './rhea-internals';
import type { Link } from './rhea-shapes';
import { type ShutdownResult, shutDown } from './shutdown';
import { isControlSource, isTemporary, sourceIn } from './source-kind';
import { abortable } from './wait';
import { warn } from './warnings';

/** Counts over all the receivers of a gate. */
export interface GateStats {
  /** Receivers that are open, opening or waiting for rhea to reconnect. */
  readonly receivers: number;
  /** Messages that brokers may still send. */
  readonly credit: number;
  /** Messages that have arrived and that no handler has seen. */
  readonly kept: number;
  /** Deliveries that were handed over and are not settled. */
  readonly unsettled: number;
}

// The parameters are structural, so that the types come from the application's own copy of each library.
type RheaParent = { open_receiver(options?: never): unknown };
type PromiseParent = { createReceiver(options?: never): Promise<unknown> };

/** Starts and stops a group of rhea and rhea-promise receivers. A new gate is stopped. */
export interface Gate {
  /** `'started'` from `start()` until `stop()` or `shutdown()`. */
  readonly state: 'started' | 'stopped';
  /** Does `parent.open_receiver(options)` on a rhea connection or session, and gates the receiver. */
  openReceiver<Parent extends RheaParent>(
    parent: Parent,
    options?: Parameters<Parent['open_receiver']>[0],
  ): ReturnType<Parent['open_receiver']>;
  /** Does `parent.createReceiver(options)` on a rhea-promise connection or session, and gates the receiver. */
  createReceiver<Parent extends PromiseParent>(
    parent: Parent,
    options?: Parameters<Parent['createReceiver']>[0],
  ): Promise<Awaited<ReturnType<Parent['createReceiver']>>>;
  /** Takes over a receiver of either library, and returns it. A stopped gate drains the credit that it had. */
  wrap<Receiver extends AnyReceiver>(receiver: Receiver): Receiver;
  /**
   * Gates the receivers of the module, a container, a connection or a session of either library: those that exist, and
   * new ones before they attach. The returned function ends that; receivers that were gated stay so.
   */
  adopt(parent: object, options?: AdoptOptions): () => void;
  /**
   * Gates the receiver, if it is not, and calls `handler` for each message. The message is accepted when the handler
   * resolves. If it throws, the message is handed over again, after a wait that grows with each failure.
   */
  consume<Receiver extends AnyReceiver, Context = ContextOf<Receiver>>(
    receiver: Receiver,
    handler: (context: Context) => unknown,
    options?: ConsumeOptions<Context>,
  ): Receiver;
  /** Lets messages flow to every receiver that is not paused. */
  start(): Promise<void>;
  /** No handler gets a message after this call. Resolves when credit is gone and unseen messages have gone back. */
  stop(options?: WaitOptions): Promise<void>;
  /** Stops one receiver until `resume()`, whatever the gate does. */
  pause(receiver: AnyReceiver, options?: WaitOptions): Promise<void>;
  /** Undoes `pause()`. Messages flow if the gate is started. */
  resume(receiver: AnyReceiver): Promise<void>;
  /** Resolves when every delivery that was handed over has been settled or lost, and no `consume` handler runs. */
  idle(options?: IdleOptions): Promise<void>;
  /** Stops, hands over what exists nowhere else, waits for the handlers and gives back the rest. It closes nothing. */
  shutdown(options?: ShutdownOptions): Promise<ShutdownResult>;
  /** What the gate holds now. */
  stats(): GateStats;
}

interface PromiseSession {
  createReceiver(options: unknown): Promise<unknown>;
  createSession?(options: unknown): Promise<PromiseSession>;
}

const hasMethod = (value: unknown, name: string) => typeof Object(value)[name] === 'function';

function requireLink(call: string, receiver: unknown): Link {
  const link = linkOf(receiver);
  if (link) return link;
  const hint = hasMethod(receiver, 'then') ? '; await it first' : '';
  throw wrongArgument(call, 'a receiver of rhea or rhea-promise, version 2 or 3', receiver, hint);
}

function refuseControlLink(linkOptions: unknown): void {
  const source = sourceIn(linkOptions);
  if (!isControlSource(source)) return;
  const name = source.address ? JSON.stringify(source.address) : 'A direct reply-to receiver';
  const reason = 'cannot be gated: the broker does not hold back what finds no credit there. Open it without the gate';
  throw new GateError('INVALID_ARGUMENT', `${name} ${reason}`);
}

/** Makes a stopped gate. */
export function createGate(options: GateOptions = {}): Gate {
  checkArguments('createGate()', arguments, 1);
  const membership = new Membership(settingsFrom(options));
  const { members } = membership;
  const opening = new Set<object>();
  let shutdown: Promise<ShutdownResult> | undefined;

  function ownMember(link: Link): GatedReceiver | undefined {
    const member = eventsOf(link) as GatedReceiver | undefined;
    return member?.gate === membership ? member : undefined;
  }

  function requireMember(call: string, receiver: unknown): GatedReceiver {
    const member = ownMember(requireLink(call, receiver));
    if (member) return member;
    throw new GateError('INVALID_ARGUMENT', `gate.${call} was given a receiver that is not in this gate`);
  }

  function admit(link: Link): GatedReceiver {
    const member = ownMember(link);
    if (member) return member;
    if (eventsOf(link)) throw new GateError('INVALID_ARGUMENT', 'This receiver is already in another gate');
    checkInternals(link);
    refuseControlLink(link.options);
    return new GatedReceiver(link, membership);
  }

  /** Runs inside a library's own call, which must not fail because of the gate. */
  function admitFound(link: Link, filter: (receiver: FoundReceiver) => boolean): void {
    const source = sourceIn(link.options);
    const address = source.address ?? '';
    try {
      if (!isControlSource(source) && filter({ address, name: link.name, reply: isTemporary(source) })) admit(link);
    } catch (error) {
      warn(link.connection, 'NOT_ADOPTED', `gate.adopt could not gate ${JSON.stringify(address || link.name)}`, error);
    }
  }

  /** A link that cannot be gated is withdrawn before its attach is sent, or it would consume ungated. */
  function admitNew(link: Link): void {
    try {
      admit(link);
    } catch (error) {
      if (hasMethod(link, 'remove')) link.remove();
      throw error;
    }
  }

  /** The application may have pointed the parent's method at the gate, so a call that comes back goes to the class's. */
  function openOn(parent: object, method: string, linkOptions: unknown): unknown {
    const owner = opening.has(parent) ? Object.getPrototypeOf(parent) : parent;
    opening.add(parent);
    try {
      return owner[method].call(parent, linkOptions);
    } finally {
      opening.delete(parent);
    }
  }

  async function quieten(receivers: Iterable<GatedReceiver>, signal: AbortSignal | undefined): Promise<void> {
    const results = await Promise.allSettled([...receivers].map((receiver) => receiver.quiet(signal)));
    // rhea writes the releases on its next tick.
    await setImmediate();
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  function openReceiver(parent: RheaParent, linkOptions: unknown): unknown {
    checkArguments('gate.openReceiver()', arguments, 2);
    if (!hasMethod(parent, 'open_receiver')) {
      const hint = hasMethod(parent, 'createReceiver') ? '; for rhea-promise, use gate.createReceiver' : '';
      throw wrongArgument('openReceiver', 'a rhea connection or session', parent, hint);
    }
    const receiver = openOn(parent, 'open_receiver', linkOptions);
    admitNew(requireLink('openReceiver', receiver));
    return receiver;
  }

  async function createReceiver(parent: PromiseSession, linkOptions: unknown): Promise<unknown> {
    checkArguments('gate.createReceiver()', arguments, 2);
    if (!hasMethod(parent, 'createReceiver')) {
      const hint = hasMethod(parent, 'open_receiver') ? '; for rhea, use gate.openReceiver' : '';
      throw wrongArgument('createReceiver', 'a rhea-promise connection or session', parent, hint);
    }
    refuseControlLink(linkOptions);
    // A connection picks its session in the same way.
    const { session: given, abortSignal } = Object(linkOptions);
    let session = parent;
    if (parent.createSession) {
      session = hasMethod(given, 'createReceiver') ? given : await parent.createSession({ abortSignal });
    }
    let created: Promise<unknown> | undefined;
    const link = catchLink(session, () => {
      created = openOn(session, 'createReceiver', linkOptions) as Promise<unknown>;
    });
    // If the link is withdrawn, nobody is left to hear this fail.
    created?.catch(() => {});
    if (link) admitNew(link);
    const receiver = await created;
    if (link) ownMember(link)?.include(receiver as object);
    return receiver;
  }

  return {
    get state() {
      return membership.started ? 'started' : 'stopped';
    },
    openReceiver: openReceiver as Gate['openReceiver'],
    createReceiver: createReceiver as Gate['createReceiver'],
    wrap(receiver) {
      checkArguments('gate.wrap()', arguments, 1);
      admit(requireLink('wrap', receiver)).include(receiver);
      return receiver;
    },
    adopt(parent, adoptOptions = {}) {
      checkArguments('gate.adopt()', arguments, 2);
      checkOptions('gate.adopt()', adoptOptions, adoptRules);
      const { filter = ({ reply }) => !reply } = adoptOptions;
      const found = rheaParentOf(parent);
      if (!found) {
        const expected = 'the module, a container, a connection or a session of rhea or rhea-promise';
        const isPromiseModule = hasMethod(parent, 'Container');
        const hint = isPromiseModule ? '; for a bundled rhea-promise, give it the rhea module' : '';
        throw wrongArgument('adopt', expected, parent, hasMethod(parent, 'then') ? '; await it first' : hint);
      }
      const watch = new ReceiverWatch(found, (link) => admitFound(link, filter));
      return () => watch.end();
    },
    consume(receiver, handler, consumeOptions = {}) {
      checkArguments('gate.consume()', arguments, 3);
      checkOptions('gate.consume()', consumeOptions, consumeRules);
      const link = requireLink('consume', receiver);
      if (typeof handler !== 'function') throw wrongArgument('consume', 'a function as its handler', handler);
      if (ownMember(link)?.handOver.consumer)
        throw new GateError('INVALID_ARGUMENT', 'This receiver is already being consumed');
      const member = admit(link);
      member.handOver.consume(consumptionOf(receiver, handler, consumeOptions, member));
      return receiver;
    },
    async start() {
      checkArguments('gate.start()', arguments, 0);
      if (shutdown) throw new GateError('SHUTTING_DOWN', 'gate.start was called while gate.shutdown is under way');
      membership.start();
    },
    async stop(waitOptions = {}) {
      checkArguments('gate.stop()', arguments, 1);
      checkOptions('gate.stop()', waitOptions, waitRules);
      membership.stop();
      await abortable('gate.stop', quieten(members, waitOptions.signal), waitOptions.signal);
    },
    async pause(receiver, waitOptions = {}) {
      checkArguments('gate.pause()', arguments, 2);
      checkOptions('gate.pause()', waitOptions, waitRules);
      const member = requireMember('pause', receiver);
      member.setPaused(true);
      await abortable('gate.pause', quieten([member], waitOptions.signal), waitOptions.signal);
    },
    async resume(receiver) {
      checkArguments('gate.resume()', arguments, 1);
      requireMember('resume', receiver).setPaused(false);
    },
    async idle(idleOptions = {}) {
      checkArguments('gate.idle()', arguments, 1);
      checkOptions('gate.idle()', idleOptions, idleRules);
      const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = idleOptions;
      const isIdle = () => membership.unsettled + membership.running === 0;
      await membership.conditions.within(timeoutMs, async ({ until }) => {
        if (await abortable('gate.idle', until(isIdle), signal)) return;
        const { unsettled, running } = membership;
        const left = `${unsettled} unsettled${running > 0 ? ` and ${running} in a handler` : ''}`;
        throw new GateError('TIMEOUT', `gate.idle timed out after ${timeoutMs} ms with ${left}`);
      });
    },
    async shutdown(shutdownOptions = {}) {
      checkArguments('gate.shutdown()', arguments, 1);
      checkOptions('gate.shutdown()', shutdownOptions, idleRules);
      const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = shutdownOptions;
      // A second signal to the process joins the shutdown that the first began.
      shutdown ??= shutDown(membership, timeoutMs).finally(() => {
        shutdown = undefined;
      });
      return abortable('gate.shutdown', shutdown, signal);
    },
    stats() {
      checkArguments('gate.stats()', arguments, 0);
      return {
        receivers: members.size,
        credit: membership.sum(({ driver }) => driver.machine.credit),
        kept: membership.sum(({ driver }) => driver.machine.buffered),
        unsettled: membership.unsettled,
      };
    },
  };
}
