import rhea from 'rhea';
import { AwaitedAnswer } from '../awaited-answer';
import type { DeliveryLedger } from '../delivery-ledger';
import type { Attach, Delivery, FlowSource, Link, MessageContext } from '../rhea-shapes';
import { type SourceFacts, STREAM_OFFSET_FILTER } from '../source-kind';
import { type LinkEvents, precede, TAP } from './members';
import { MessageListeners } from './message-listeners';
import { end, watchParents } from './parents';
import { repairSettlement } from './settlement';
import { StandIn } from './stand-in';

const SETTLED_MODE = 1;
const NOT_A_QUEUE = 'amqp:illegal-state';

const closedHere = ({ local_open, was_open }: Link['state']) => !local_open && !was_open;

/** Sits between a rhea receiver and its session, for as long as the receiver exists. */
export class LinkTap {
  readonly events: LinkEvents;
  /** The receiver as the gate found it. */
  readonly found: { credit: number; creditIsOut: boolean; unsettled: Delivery[] };
  readonly ownAttach = new AwaitedAnswer(() => this.#link.connection._register());
  /** It is dropped when the receiver is back, or gone. */
  readonly standIn: StandIn;
  /** The application has done something for which rhea would write a flow on its next tick. */
  flowAsked: boolean;
  /** rhea is reading a transfer, and prints a line if it finds no credit, as it may where the gate granted some. */
  readingTransfer = false;
  readonly listeners: MessageListeners;
  readonly #link: Link;
  readonly #dispatch: Link['dispatch'];
  #ledger: DeliveryLedger<Delivery>;
  #unsentFlow: FlowSource | undefined;
  // The gate's own detach never reaches rhea's state, so the application's receiver stays open throughout.
  #suspension: 'none' | 'detach' | 'detaching' | 'detached' | 'attach' | 'attaching' = 'none';

  constructor(link: Link, events: LinkEvents) {
    this.#link = link;
    this.events = events;
    this.standIn = new StandIn(link, this.ownAttach);
    this.#dispatch = link.dispatch.bind(link);
    this.listeners = new MessageListeners(link);
    this.#ledger = repairSettlement(link.session);
    const attachIsOut = link.state.local_open && link.state.open_requests === 0;
    // Before the first message, a flow that is still to be written is the link's first.
    const firstFlowIsDue = link.issue_flow && link.delivery_count === 0;
    this.found = {
      credit: link.credit,
      creditIsOut: attachIsOut && !firstFlowIsDue,
      unsettled: this.#ledger.values().filter((delivery) => delivery.link === link),
    };
    if (link.issue_flow && this.found.creditIsOut) this.flow(link.credit, false);
    this.flowAsked = link.issue_flow || (link.drain && link.credit > 0);
    link.connection._register();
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
    return closedHere(state) || closedHere(session.state) || closedHere(connection.state);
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

  /** The `credit_window` that the application set, on the receiver or above it. */
  get statedWindow(): number | undefined {
    const window = this.#link.get_option('credit_window');
    return window === undefined ? undefined : Number(window) || 0;
  }

  /** Ends rhea's automatic credit. */
  stopAutomation(): void {
    this.#link.observers.removeAllListeners('message').removeAllListeners('receiver_open');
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

  release(delivery: Delivery, asModified: boolean): void {
    if (asModified) delivery.modified({});
    else delivery.release();
    delivery.settled = true;
  }

  /** Runs the application's handlers of an event other than `message`, from the receiver up to the container. */
  emit(event: string): void {
    this.#dispatch(event, this.#link._context());
  }

  /** Does what rhea does when a handler of such an event throws. */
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
  askIfQueue(answer: (kind: 'queue' | 'topic' | 'unknown') => void): void {
    const source = { address: this.source.asked.address, capabilities: ['queue'] };
    // Not through attach_receiver, where a gate that has adopted the session would see it.
    const probe = this.#link.session.create_receiver(`${this.#link.name}:probe`, { credit_window: 0 });
    probe.set_source(source);
    probe.set_target({});
    probe.attach();
    this.ownAttach.begin();
    probe.dispatch = (event) => {
      this.ownAttach.end();
      if (event === 'receiver_open') probe.close();
      if (event !== 'receiver_close') return true;
      // A queue can refuse too, as when it has all the consumers that it allows.
      const refusal = probe.error?.condition === NOT_A_QUEUE ? 'topic' : 'unknown';
      answer(probe.remote.attach?.source?.described ? 'queue' : refusal);
      return true;
    };
    probe._disconnect = () => probe.remove();
  }

  #takeCredit(): void {
    const { events } = this;
    const link = this.#link;
    Object.defineProperty(link, 'credit', { get: () => (this.readingTransfer ? 1 : events.shownCredit()), set() {} });
    const askForFlow = () => {
      this.flowAsked = true;
      link.connection._register();
    };
    // rhea's credit window goes on working, through these, as one more part of the application.
    link.flow = link.add_credit = (credit) => {
      if (!(credit > 0)) return;
      askForFlow();
      events.addCredit(credit);
    };
    link.drain_credit = () => {
      link.drain = true;
      askForFlow();
    };
  }

  #takeFrames(): void {
    const link = this.#link;
    link.dispatch = (event, context) => {
      if (event !== 'message') return this.#dispatch(event, context);
      this.readingTransfer = false;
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
      if (this.flowAsked && link.state.local_open) {
        this.flowAsked = false;
        this.events.flowDue(Boolean(link.drain));
      }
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
      this.standIn.drop();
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
      events.reconnecting();
    });
  }

  #forgetAttachment(): void {
    this.#suspension = 'none';
    this.#unsentFlow = undefined;
    this.ownAttach.end();
    this.standIn.drop();
  }
}
