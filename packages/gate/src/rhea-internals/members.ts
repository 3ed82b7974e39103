import { GateError } from '../error';
import { type Delivery, type Link, type MessageContext, NEEDED_MEMBERS, type Session } from '../rhea-shapes';

/** What a tapped link reports: first what the broker did, then what the application asks of its receiver. */
export interface LinkEvents {
  /** `announce` runs the application's `receiver_open` handlers. */
  opened(refused: boolean, announce: () => void): void;
  arrived(context: MessageContext): void;
  drainAnswered(spent: number): void;
  /** The broker has taken back the deliveries with these ids, of which some may be other links'. */
  takenBack(first: number, last: number, settled: boolean): void;
  /** The broker needs no more outcome for this delivery. */
  settled(delivery: Delivery): void;
  suspended(): void;
  lost(): void;
  /** Follows `lost` when rhea will not attach the link again by itself. */
  ended(): void;
  /** rhea is about to attach the link on a new socket, and would forget its credit now. */
  reconnecting(): void;
  addCredit(credit: number): void;
  /** rhea would write a flow now, with this drain flag. */
  flowDue(drain: boolean): void;
  /** The application gave an outcome, perhaps for a delivery that is presettled or whose link is gone. */
  decided(delivery: Delivery): void;
  shownCredit(): number;
  isDraining(): boolean;
}

interface Tap {
  readingTransfer: boolean;
  readonly events: LinkEvents;
  readonly ownAttach: { readonly pending: boolean };
}

export const TAP = Symbol.for('rhea-jms.gate.tap');
const WATCHED = Symbol.for('rhea-jms.gate.watched');

export const memberAt = (root: unknown, path: string) =>
  path.split('.').reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], root);

/** The rhea link of a receiver of either library. */
export function linkOf(receiver: unknown): Link | undefined {
  const link = memberAt(receiver, '_link') ?? receiver;
  const isSender = memberAt(link, 'local.attach.role') === false;
  return typeof memberAt(link, 'is_receiver') === 'function' && !isSender ? (link as Link) : undefined;
}

export const tapOf = (link: Link) => (link as { [TAP]?: Tap })[TAP];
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
export function claim(target: object): boolean {
  return !(WATCHED in target) && Reflect.defineProperty(target, WATCHED, { value: true });
}

export function precede<Name extends string>(
  target: Record<Name, (frame: object) => void>,
  name: Name,
  step: () => void,
) {
  const original = target[name].bind(target);
  target[name] = (frame) => {
    step();
    original(frame);
  };
}
