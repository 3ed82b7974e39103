// Every use that the gate makes of rhea's and rhea-promise's internals. It replaces members of the application's own
// objects, one instance at a time: it changes no prototype and adds no listener.

import rhea from 'rhea';
import { AwaitedAnswer } from './awaited-answer';
import { DeliveryLedger } from './delivery-ledger';
import { GateError } from './error';
import {
  type Attach,
  type Connection,
  type Delivery,
  type FlowSource,
  type Link,
  type MessageContext,
  NEEDED_MEMBERS,
  type Session,
} from './rhea-shapes';
import { type SourceFacts, STREAM_OFFSET_FILTER } from './source-kind';

/** What a tapped link reports: first what the broker did, then what the application asks of its receiver. */
export interface LinkEvents {
  /** `announce` runs the application's `receiver_open` handlers. */
  opened(refused: boolean, announce: () => void): void;
  arrived(context: MessageContext): void;
  drainAnswered(spent: number): void;
  settled(delivery: Delivery): void;
  suspended(): void;
  lost(): void;
  /** Follows `lost` when rhea will not attach the link again by itself. */
  ended(): void;
  addCredit(credit: number): void;
  drainCredit(): void;
  setWindow(window: number): void;
  shownCredit(): number;
  isDraining(): boolean;
}

const TAP = Symbol.for('rhea-jms.gate.tap');
const WATCHED = Symbol.for('rhea-jms.gate.watched');
const ACCEPTED = 0x24;
const SETTLED_MODE = 1;

const memberAt = (root: unknown, path: string) =>
  path.split('.').reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], root);

/** The rhea link of a receiver of either library. */
export function linkOf(receiver: unknown): Link | undefined {
  const link = memberAt(receiver, '_link') ?? receiver;
  const isSender = memberAt(link, 'local.attach.role') === false;
  return typeof memberAt(link, 'is_receiver') === 'function' && !isSender ? (link as Link) : undefined;
}

const tapOf = (link: Link) => (link as { [TAP]?: LinkTap })[TAP];
export const eventsOf = (link: Link): LinkEvents | undefined => tapOf(link)?.events;

function unsupported(member: string): GateError {
  const reason = `The gate works with rhea 2 and 3 and rhea-promise 2 and 3. This version is unknown: it has no ${member}`;
  return new GateError('UNSUPPORTED_RHEA', reason);
}

export function checkInternals(link: Link): void {
  const missing = NEEDED_MEMBERS.find(([path, type]) => typeof memberAt(link, path) !== type);
  if (missing) throw unsupported(`${missing[1]} receiver.${missing[0]}`);
}

/** Runs `open` on a rhea-promise session and gives the link it makes, which its promise yields only once credited. */
export function catchLink(promisedSession: unknown, open: () => void): Link | undefined {
  const handles = memberAt(promisedSession, '_session.local.handles') as Session['local']['handles'] | undefined;
  if (!handles) throw unsupported('session._session');
  const before = new Set(Object.values(handles));
  open();
  return Object.values(handles).find((link) => !before.has(link));
}

/** True the first time that it is asked about an object. */
function claim(target: object): boolean {
  return !(WATCHED in target) && Reflect.defineProperty(target, WATCHED, { value: true });
}

function precede<Name extends string>(target: Record<Name, (frame: object) => void>, name: Name, step: () => void) {
  const original = target[name].bind(target);
  target[name] = (frame) => {
    step();
    original(frame);
  };
}

function end(link: Link): void {
  eventsOf(link)?.lost();
  eventsOf(link)?.ended();
}

/** Artemis fails a close, and may not answer an end, right behind an attach. The application cannot know of ours. */
function closeAfterOwnAttaches(parent: Session | Connection): void {
  const { state } = parent;
  if (!claim(state)) return;
  const [needClose, hasSettled] = [state.need_close.bind(state), state.has_settled.bind(state)];
  const waits = () => !state.local_open && state.remote_open && parent.find_link((it) => tapOf(it)?.ownAttach.pending);
  state.need_close = () => !waits() && needClose();
  state.has_settled = () => hasSettled() || Boolean(waits());
}

// rhea tells a link nothing when its session or connection closes.
function watchParents(session: Session, connection: Connection): void {
  [session, connection].forEach(closeAfterOwnAttaches);
  if (claim(connection)) precede(connection, 'on_close', () => connection.each_link(end));
  if (!claim(session)) return;
  precede(session, 'on_end', () => session.each_link(end));
  precede(session, 'remove', () => session.each_link(end));
}

const isAccepted = (delivery: Delivery) => delivery.state?.descriptor?.value === ACCEPTED;

/** Splits settlements into runs that can share a frame. rhea would give the second of any two the first's outcome. */
function runsOf(updated: Delivery[]): Delivery[][] {
  const runs: Delivery[][] = [];
  let last: Delivery | undefined;
  for (const next of new Set(updated)) {
    if (last?.id === next.id - 1 && last.settled === next.settled && isAccepted(last) && isAccepted(next)) {
      runs.at(-1)?.push(next);
    } else {
      runs.push([next]);
    }
    last = next;
  }
  return runs;
}

/** Makes settlement safe for every receiver of a session, until rhea's reconnect replaces its incoming half. */
function repairSettlement(session: Session): DeliveryLedger<Delivery> {
  const { incoming } = session;
  if (!claim(incoming)) return incoming.deliveries as DeliveryLedger<Delivery>;
  // A broker cannot answer a drain through a shut window.
  const ledger = new DeliveryLedger<Delivery>(incoming.deliveries.capacity, () =>
    Object.values(session.local.handles).some((link) => eventsOf(link)?.isDraining()),
  );
  incoming.deliveries.pop_if((delivery) => {
    ledger.push(delivery);
    return true;
  });
  incoming.deliveries = ledger;
  const write = incoming.process.bind(incoming, session);
  incoming.process = () => {
    for (const run of runsOf(incoming.updated)) {
      incoming.updated = run;
      write();
    }
    for (const delivery of ledger.values()) {
      if (!delivery.settled && !delivery.remote_settled && delivery.link.state.remote_open) continue;
      ledger.remove(delivery);
      eventsOf(delivery.link)?.settled(delivery);
    }
    // With nothing left to settle, this reopens the window.
    write();
  };
  return ledger;
}

/** Takes rhea's automatic credit off a link and gives its window. Each controller tells it by topping up from 0. */
function takeCreditWindow({ observers }: Link): number {
  let window = 0;
  const flow = (credit: number) => {
    window = Math.max(window, credit);
  };
  for (const controller of observers.listeners('receiver_open') as ((context: object) => void)[]) {
    controller({ receiver: { credit: 0, flow } });
    observers.off('receiver_open', controller).off('message', controller);
  }
  return window;
}

/** Sits between a rhea receiver and its session, for as long as the receiver exists. */
export class LinkTap {
  readonly events: LinkEvents;
  /** The receiver as the gate found it. */
  readonly found: { window: number; credit: number; creditIsOut: boolean; unsettled: Delivery[] };
  readonly ownAttach = new AwaitedAnswer(() => this.#link.connection._register());
  readonly #link: Link;
  readonly #dispatch: Link['dispatch'];
  #ledger: DeliveryLedger<Delivery>;
  #unsentFlow: FlowSource | undefined;
  // The gate's own detach never reaches rhea's state, so the application's receiver stays open throughout.
  #suspension: 'none' | 'detach' | 'detaching' | 'detached' | 'attach' | 'attaching' = 'none';

  constructor(link: Link, events: LinkEvents) {
    this.#link = link;
    this.events = events;
    this.#dispatch = link.dispatch.bind(link);
    this.#ledger = repairSettlement(link.session);
    this.found = {
      window: takeCreditWindow(link),
      credit: link.credit,
      creditIsOut: link.state.local_open && link.state.open_requests === 0,
      unsettled: [...this.#ledger.values()].filter((delivery) => delivery.link === link),
    };
    if (link.issue_flow && this.found.creditIsOut) this.flow(link.credit, false);
    link.issue_flow = false;
    Object.defineProperty(link, TAP, { value: this });
    watchParents(link.session, link.connection);
    this.#takeCredit();
    this.#takeFrames();
    this.#followLifecycle();
  }

  /** Where the link stands, as the application sees it. */
  get standing(): 'opening' | 'open' | 'refused' | 'closed' {
    const { state, remote } = this.#link;
    if (!state.local_open) return state.was_open ? 'opening' : 'closed';
    if (!state.remote_open) return remote.attach ? 'closed' : 'opening';
    return remote.attach?.source?.described ? 'open' : 'refused';
  }

  /** Whether our end has closed the link, its session or its connection. No frame may follow that. */
  get closing(): boolean {
    const { state, session, connection } = this.#link;
    return [state, session.state, connection.state].some(({ local_open, was_open }) => !local_open && !was_open);
  }

  get source(): SourceFacts {
    const { options, local, remote } = this.#link;
    return {
      asked: options.source ?? {},
      granted: remote.attach?.source ?? {},
      offeredCapabilities: remote.attach?.offered_capabilities,
      presettled: (remote.attach ?? local.attach).snd_settle_mode === SETTLED_MODE,
    };
  }

  flow(credit: number, drain: boolean): void {
    const { delivery_count, local, connection } = this.#link;
    this.#unsentFlow = { credit, delivery_count: delivery_count >>> 0, local, _get_drain: () => drain };
    connection._register();
  }

  suspend(): void {
    this.#suspension = 'detach';
    this.#link.connection._register();
  }

  resume(): void {
    if (this.#suspension === 'detached') this.#suspension = 'attach';
    this.#link.connection._register();
  }

  /** Counts a delivery against the session window, now that the application is to settle it. */
  track(delivery: Delivery): void {
    this.#ledger.push(delivery);
    this.#link.connection._register();
  }

  release(delivery: Delivery): void {
    delivery.release();
    delivery.settled = true;
  }

  /** Runs rhea's autoaccept and the application's handlers, from the receiver up to the container. */
  emit(event: string, context = this.#link._context()): void {
    this.#dispatch(event, context);
  }

  /** Does what rhea does when a handler throws. */
  fail(error: unknown): void {
    const { connection } = this.#link;
    connection.saved_error = error;
    connection.dispatch('error', error);
    connection.socket.end();
  }

  /** Sets where a stream starts when rhea attaches the link again. */
  restartStreamAt(offset: number): void {
    const { options } = this.#link;
    // Any copy of rhea can encode a value that another has typed.
    const { types } = rhea;
    const start = types.wrap_described(types.wrap_ulong(offset), STREAM_OFFSET_FILTER);
    this.#link.set_source({ ...options.source, filter: { ...options.source?.filter, [STREAM_OFFSET_FILTER]: start } });
  }

  /** Asks for the same address as a queue, on a brief link without credit that the application does not hear of. */
  askIfQueue(answer: (isQueue: boolean) => void): void {
    const source = { address: this.source.asked.address, capabilities: ['queue'] };
    const probe = this.#link.session.attach_receiver({ name: `${this.#link.name}:probe`, source, credit_window: 0 });
    this.ownAttach.begin();
    probe.dispatch = (event) => {
      this.ownAttach.end();
      if (event === 'receiver_open') probe.close();
      if (event === 'receiver_close') answer(Boolean(probe.remote.attach?.source?.described));
      return true;
    };
    probe._disconnect = () => probe.remove();
  }

  #takeCredit(): void {
    const { events } = this;
    const link = this.#link;
    Object.defineProperty(link, 'credit', { get: () => events.shownCredit(), set() {} });
    link.flow = link.add_credit = (credit) => {
      if (!(credit > 0)) return;
      events.addCredit(credit);
      if (link.drain) events.drainCredit();
    };
    link.drain_credit = () => {
      link.drain = true;
      events.drainCredit();
    };
    link.set_credit_window = (window) => events.setWindow(window);
  }

  #takeFrames(): void {
    const link = this.#link;
    link.dispatch = (event, context) => {
      if (event !== 'message') return this.#dispatch(event, context);
      // Until it is handed over, a message must not narrow the window of the session's other links.
      this.#ledger.remove((context as MessageContext).delivery);
      link.connection._register();
      this.events.arrived(context as MessageContext);
      return true;
    };
    link.on_flow = ({ performative }) => {
      if (!performative.drain) return this.emit('receiver_flow');
      const spent = Math.max(0, ((performative.delivery_count ?? link.delivery_count) - link.delivery_count) | 0);
      link.delivery_count += spent;
      this.events.drainAnswered(spent);
    };
    const process = link._process.bind(link);
    link._process = () => {
      if (this.#suspension !== 'none' && link.session.is_open()) this.#advanceSuspension();
      // The application's close waits its turn: Artemis may answer neither an attach nor a detach right behind it.
      if (this.#suspension === 'detaching' || this.#suspension === 'attaching') return;
      process();
      if (!this.#unsentFlow || !link.is_open()) return;
      link.session._write_flow(this.#unsentFlow);
      this.#unsentFlow = undefined;
    };
  }

  #advanceSuspension(): void {
    const { session, local, state } = this.#link;
    const closing = !state.local_open;
    if (this.#suspension === 'detach') {
      this.#suspension = closing ? 'none' : 'detaching';
      this.#unsentFlow = undefined;
      if (closing) return;
      local.detach.closed = false;
      session.output(local.detach);
    } else if (this.#suspension === 'attach' || (this.#suspension === 'detached' && closing)) {
      // Only an attached link can be closed, and closing is how a durable subscription is ended.
      this.#suspension = 'attaching';
      this.ownAttach.begin();
      session.output(local.attach);
    }
  }

  #followLifecycle(): void {
    const { events } = this;
    const link = this.#link;
    const onAttach = link.on_attach.bind(link);
    link.on_attach = (frame) => {
      const refused = !frame.performative.source?.descriptor;
      const resumed = this.#suspension === 'attaching';
      this.#suspension = 'none';
      this.ownAttach.end();
      link.delivery_count = frame.performative.initial_delivery_count ?? 0;
      // The session stores this frame as the link's, and rhea has unwrapped only the first.
      if (resumed) frame.performative = link.remote.attach as Attach;
      link.connection._register();
      events.opened(refused, () => resumed || onAttach(frame));
    };
    const onDetach = link.on_detach.bind(link);
    link.on_detach = (frame) => {
      if (this.#suspension === 'detaching') {
        this.#suspension = 'detached';
        link.connection._register();
        return events.suspended();
      }
      this.#forgetAttachment();
      end(link);
      onDetach(frame);
    };
    precede(link, 'remove', () => end(link));
    precede(link, '_disconnect', () => {
      this.#forgetAttachment();
      events.lost();
      process.nextTick(() => link.connection.scheduled_reconnect ?? events.ended());
    });
    precede(link, '_reconnect', () => {
      this.#forgetAttachment();
      this.#ledger = repairSettlement(link.session);
    });
  }

  #forgetAttachment(): void {
    this.#suspension = 'none';
    this.#unsentFlow = undefined;
    this.ownAttach.end();
  }
}
