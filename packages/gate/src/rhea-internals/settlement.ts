import { DeliveryLedger } from '../delivery-ledger';
import type { Delivery, Session } from '../rhea-shapes';
import { claim, eventsOf, tapOf } from './members';

const ACCEPTED = 0x24;
const RELEASED = 0x26;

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
export function repairSettlement(session: Session): DeliveryLedger<Delivery> {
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
  const onTransfer = incoming.on_transfer.bind(incoming);
  incoming.on_transfer = (frame, link) => {
    const tap = tapOf(link);
    if (!tap) return onTransfer(frame, link);
    tap.readingTransfer = true;
    try {
      onTransfer(frame, link);
    } finally {
      tap.readingTransfer = false;
    }
  };
  const onDisposition = incoming.on_disposition.bind(incoming);
  incoming.on_disposition = (fields) => {
    const { first, last, settled, state } = fields;
    if (state?.descriptor?.value === RELEASED)
      session.each_link((link) => eventsOf(link)?.takenBack(first, last ?? first, Boolean(settled)));
    onDisposition(fields);
  };
  const update = incoming.update.bind(incoming);
  incoming.update = (delivery, settled, state) => {
    update(delivery, settled, state);
    eventsOf(delivery.link)?.decided(delivery);
  };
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
