import { setImmediate } from 'node:timers/promises';
import { GateError, kindOf } from './error';
import { GatedReceiver, type Membership } from './gated-receiver';
import {
  checkOptions,
  DEFAULT_TIMEOUT_MS,
  type GateOptions,
  type IdleOptions,
  idleRules,
  settingsFrom,
  type WaitOptions,
  waitRules,
} from './options';
import { catchLink, checkInternals, eventsOf, linkOf } from './rhea-internals';
import type { Link } from './rhea-shapes';
import { abortable } from './wait';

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
type AnyReceiver = { add_credit(credit: number): void } | { addCredit(credit: number): void };

/** Starts and stops a group of rhea and rhea-promise receivers. A new gate is stopped. */
export interface Gate {
  /** Whether `start()` or `stop()` was called last. */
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
  /** Lets messages flow to every receiver that is not paused. */
  start(): Promise<void>;
  /** No handler gets a message after this call. Resolves when credit is gone and unseen messages have gone back. */
  stop(options?: WaitOptions): Promise<void>;
  /** Stops one receiver until `resume()`, whatever the gate does. */
  pause(receiver: AnyReceiver, options?: WaitOptions): Promise<void>;
  /** Undoes `pause()`. Messages flow if the gate is started. */
  resume(receiver: AnyReceiver): Promise<void>;
  /** Resolves when every delivery that was handed over has been settled, or has lost its link. */
  idle(options?: IdleOptions): Promise<void>;
  /** What the gate holds now. */
  stats(): GateStats;
}

interface PromiseSession {
  createReceiver(options: unknown): Promise<unknown>;
  createSession?(options: unknown): Promise<PromiseSession>;
}

const hasMethod = (value: unknown, name: string) => typeof Object(value)[name] === 'function';

function wrongArgument(call: string, expected: string, value: unknown, hint = ''): GateError {
  return new GateError('INVALID_ARGUMENT', `gate.${call} needs ${expected}, not ${kindOf(value)}${hint}`);
}

function requireLink(call: string, receiver: unknown): Link {
  const link = linkOf(receiver);
  if (link) return link;
  const hint = hasMethod(receiver, 'then') ? '; await it first' : '';
  throw wrongArgument(call, 'a receiver of rhea or rhea-promise, version 2 or 3', receiver, hint);
}

/** Makes a stopped gate. */
export function createGate(options: GateOptions = {}): Gate {
  const settings = settingsFrom(options);
  const members = new Set<GatedReceiver>();
  const idleWaiters = new Set<() => void>();
  let state: Gate['state'] = 'stopped';
  let warm = !settings.deferPrefetchUntilStarted;

  const sum = (count: (member: GatedReceiver) => number) => [...members].reduce((all, one) => all + count(one), 0);
  const unsettled = () => sum((member) => member.unsettled);
  const align = ({ driver }: GatedReceiver) => (state === 'started' ? driver.lift('stopped') : driver.hold('stopped'));

  const membership: Membership = {
    settings,
    join(member) {
      members.add(member);
      align(member);
    },
    leave: (member) => members.delete(member),
    becameIdle() {
      if (idleWaiters.size > 0 && unsettled() === 0) for (const resolve of idleWaiters) resolve();
    },
  };

  function ownMember(link: Link): GatedReceiver | undefined {
    const member = eventsOf(link) as GatedReceiver | undefined;
    return member?.gate === membership ? member : undefined;
  }

  function requireMember(call: string, receiver: unknown): GatedReceiver {
    const member = ownMember(requireLink(call, receiver));
    if (member) return member;
    throw new GateError('INVALID_ARGUMENT', `gate.${call} was given a receiver that is not in this gate`);
  }

  function admit(link: Link): void {
    if (ownMember(link)) return;
    if (eventsOf(link)) throw new GateError('INVALID_ARGUMENT', 'This receiver is already in another gate');
    checkInternals(link);
    new GatedReceiver(link, membership, warm);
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

  async function quieten(receivers: Iterable<GatedReceiver>): Promise<void> {
    const results = await Promise.allSettled([...receivers].map(({ driver }) => driver.quiet()));
    // rhea writes the releases on its next tick.
    await setImmediate();
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  function openReceiver(parent: RheaParent, linkOptions: unknown): unknown {
    if (!hasMethod(parent, 'open_receiver')) {
      const hint = hasMethod(parent, 'createReceiver') ? '; for rhea-promise, use gate.createReceiver' : '';
      throw wrongArgument('openReceiver', 'a rhea connection or session', parent, hint);
    }
    const receiver = parent.open_receiver(linkOptions as never);
    admitNew(requireLink('openReceiver', receiver));
    return receiver;
  }

  async function createReceiver(parent: PromiseSession, linkOptions: unknown): Promise<unknown> {
    if (!hasMethod(parent, 'createReceiver')) {
      const hint = hasMethod(parent, 'open_receiver') ? '; for rhea, use gate.openReceiver' : '';
      throw wrongArgument('createReceiver', 'a rhea-promise connection or session', parent, hint);
    }
    // A connection picks its session in the same way.
    const { session: given, abortSignal } = Object(linkOptions);
    let session = parent;
    if (parent.createSession) {
      session = hasMethod(given, 'createReceiver') ? given : await parent.createSession({ abortSignal });
    }
    let created: Promise<unknown> | undefined;
    const link = catchLink(session, () => {
      created = session.createReceiver(linkOptions);
    });
    // If the link is withdrawn, nobody is left to hear this fail.
    created?.catch(() => {});
    if (link) admitNew(link);
    return created;
  }

  return {
    get state() {
      return state;
    },
    openReceiver: openReceiver as Gate['openReceiver'],
    createReceiver: createReceiver as Gate['createReceiver'],
    wrap(receiver) {
      admit(requireLink('wrap', receiver));
      return receiver;
    },
    async start() {
      state = 'started';
      warm = false;
      members.forEach(align);
    },
    async stop(waitOptions = {}) {
      checkOptions('gate.stop', waitOptions, waitRules);
      state = 'stopped';
      members.forEach(align);
      await abortable('gate.stop', quieten(members), waitOptions.signal);
    },
    async pause(receiver, waitOptions = {}) {
      checkOptions('gate.pause', waitOptions, waitRules);
      const member = requireMember('pause', receiver);
      member.driver.hold('paused');
      await abortable('gate.pause', quieten([member]), waitOptions.signal);
    },
    async resume(receiver) {
      requireMember('resume', receiver).driver.lift('paused');
    },
    async idle(idleOptions = {}) {
      checkOptions('gate.idle', idleOptions, idleRules);
      const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = idleOptions;
      let timer: NodeJS.Timeout | undefined;
      let waiter = () => {};
      const settled = new Promise<void>((resolve, reject) => {
        waiter = resolve;
        if (timeoutMs === Number.POSITIVE_INFINITY) return;
        const reason = () => `gate.idle timed out after ${timeoutMs} ms with ${unsettled()} unsettled`;
        timer = setTimeout(() => reject(new GateError('TIMEOUT', reason())), timeoutMs);
      });
      idleWaiters.add(waiter);
      membership.becameIdle();
      try {
        await abortable('gate.idle', settled, signal);
      } finally {
        clearTimeout(timer);
        idleWaiters.delete(waiter);
        waiter();
      }
    },
    stats: () => ({
      receivers: members.size,
      credit: sum(({ driver }) => driver.machine.credit),
      kept: sum(({ driver }) => driver.machine.buffered),
      unsettled: unsettled(),
    }),
  };
}
