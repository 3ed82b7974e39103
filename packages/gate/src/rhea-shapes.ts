import type { EventEmitter } from 'node:events';
import type { Terminus } from './source-kind';

// The objects of rhea 2 and 3 as they are at run time, which their typings do not show.

export interface EndpointState {
  local_open: boolean;
  remote_open: boolean;
  was_open?: boolean;
  open_requests: number;
  need_close(): boolean;
  has_settled(): boolean;
}

export interface Delivery {
  readonly id: number;
  readonly link: Link;
  readonly remote_settled: boolean;
  readonly state: { descriptor?: { value: unknown } } | undefined;
  settled: boolean;
  accept(): void;
  release(): void;
  modified(fields: object): void;
}

export interface MessageContext {
  readonly delivery: Delivery;
  readonly message: {
    readonly body?: unknown;
    readonly delivery_count?: number;
    readonly application_properties?: Record<string, unknown>;
    readonly message_annotations?: Record<string, unknown>;
  };
}

export interface Attach {
  readonly source: (Terminus & { descriptor?: unknown; described?: unknown }) | null;
  readonly initial_delivery_count?: number;
  readonly snd_settle_mode?: number;
  readonly offered_capabilities?: Terminus['capabilities'];
}

export interface Flow {
  readonly drain?: boolean;
  readonly delivery_count?: number;
}

export interface Disposition {
  readonly first: number;
  readonly last?: number;
  readonly settled?: boolean;
  readonly state?: Delivery['state'];
}

export interface FlowSource {
  readonly credit: number;
  readonly delivery_count: number;
  readonly local: object;
  _get_drain(): boolean;
}

export interface Link {
  readonly name: string;
  readonly session: Session;
  readonly connection: Connection;
  readonly options: { source?: Terminus };
  readonly state: EndpointState;
  readonly observers: EventEmitter;
  readonly local: { attach: Attach; detach: { closed: boolean } };
  readonly remote: { attach?: Attach };
  readonly error?: { condition?: string };
  credit: number;
  delivery_count: number;
  drain: boolean;
  issue_flow: boolean;
  dispatch(event: string, context: object): boolean;
  flow(credit: number): void;
  add_credit(credit: number): void;
  drain_credit(): void;
  get_option(name: string, fallback?: unknown): unknown;
  set_source(source: Terminus): void;
  set_target(target: object): void;
  attach(): void;
  detach(): void;
  close(): void;
  remove(): void;
  is_open(): boolean;
  on_attach(frame: { performative: Attach }): void;
  on_detach(frame: object): void;
  on_flow(frame: { performative: Flow }): void;
  _context(): object;
  _process(): void;
  _disconnect(): void;
  _reconnect(): void;
}

export interface Sender extends Link {
  send(message: object): void;
}

export interface DeliveryStore {
  readonly capacity: number;
  pop_if(remove: (delivery: Delivery) => boolean): number;
}

export interface Session {
  readonly state: EndpointState;
  readonly incoming: {
    deliveries: DeliveryStore;
    updated: Delivery[];
    update(delivery: Delivery, settled: boolean, state: unknown): void;
    on_transfer(frame: object, link: Link): void;
    on_disposition(fields: Disposition): void;
    process(session: Session): void;
  };
  readonly local: { handles: Record<number, Link> };
  is_open(): boolean;
  create_receiver(name: string, options: object): Link;
  create_sender(name: string, options: object): Sender;
  each_link(action: (link: Link) => void): void;
  find_link(matches: (link: Link) => unknown): Link | undefined;
  output(frame: object): void;
  on_end(frame: object): void;
  remove(): void;
  _write_flow(link: FlowSource): void;
}

export interface Connection {
  readonly state: EndpointState;
  readonly container?: object;
  readonly is_server?: boolean;
  readonly local: { open: { container_id: string } };
  readonly local_channel_map: Record<number, Session>;
  readonly properties?: Record<string, unknown>;
  readonly socket: { end(): void };
  readonly scheduled_reconnect: unknown;
  saved_error: unknown;
  dispatch(event: string, context: unknown): boolean;
  each_link(action: (link: Link) => void): void;
  find_link(matches: (link: Link) => unknown): Link | undefined;
  on_close(frame: object): void;
  _register(): void;
}

const each = (type: string, prefix: string, names: string) =>
  names.split(' ').map((name) => [`${prefix}${name}`, type] as const);

/** Every member that the gate needs at once, as a path from a receiver, with its type. */
export const NEEDED_MEMBERS = [
  ...each('function', '', 'dispatch flow add_credit drain_credit get_option set_source set_target attach close remove'),
  ...each('function', '', 'detach on_attach on_detach on_flow _context _process _disconnect _reconnect'),
  ...each(
    'function',
    '',
    'observers.removeAllListeners session.incoming.update session.incoming.on_transfer is_open session.is_open',
  ),
  ...each('number', '', 'credit delivery_count state.open_requests'),
  ...each('boolean', '', 'issue_flow state.local_open state.remote_open local.detach.closed'),
  ...each('boolean', '', 'session.state.local_open connection.state.local_open'),
  ...each(
    'object',
    '',
    'options remote connection.local.open local.attach session.local.handles session.incoming.updated',
  ),
  ...each(
    'function',
    'session.',
    'create_receiver create_sender each_link output on_end remove _write_flow incoming.process incoming.on_disposition',
  ),
  ...each('function', 'session.incoming.deliveries.', 'available push by_id pop_if'),
  ...each('number', 'session.incoming.deliveries.', 'capacity'),
  ...each('function', 'connection.', 'dispatch each_link on_close _register'),
  ...each('function', 'session.', 'find_link state.need_close state.has_settled'),
  ...each('function', 'connection.', 'find_link state.need_close state.has_settled'),
];
