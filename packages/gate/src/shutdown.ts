import { setImmediate } from 'node:timers/promises';
import type { GatedReceiver } from './gated-receiver';
import type { GatedSource } from './gated-source';
import type { Membership } from './membership';
import type { Deadline } from './wait';

const BACKLOG_BATCH = 1000;

/** What became of the messages that a gate had when it shut down. */
export interface ShutdownResult {
  /** Messages that went back to the broker, or that it still has. */
  readonly returned: number;
  /** Messages that were handed over during the shutdown, because they could not go back, and were finished. */
  readonly delivered: number;
  /** Messages that were in a handler when the time ran out, or that could not go back and were not finished. */
  readonly abandoned: number;
}

/** The counts of a shutdown that is under way. */
export class ShutdownTally {
  returned = 0;
  delivered = 0;
  abandoned = 0;
  /** Deliveries that the shutdown has handed over and that are not finished. */
  readonly handedOver = new WeakSet<object>();

  finished(delivery: object): void {
    if (this.handedOver.delete(delivery)) this.delivered++;
  }
}

/** A subscription ends with its link, so what waits there on the broker exists nowhere else either. */
async function fetchBacklog(member: GatedReceiver, { until, wait }: Deadline): Promise<void> {
  const { driver, source } = member;
  // Artemis may take a drain for the one just before it, so one short round does not prove that nothing is left.
  for (let shortRounds = 0; shortRounds < 2 && source.isAttached; ) {
    if (!(await until(() => driver.machine.buffered < BACKLOG_BATCH))) return;
    const before = member.arrivals;
    if (!(await wait(driver.poll(BACKLOG_BATCH)))) return;
    if (member.arrivals - before < BACKLOG_BATCH) shortRounds++;
  }
}

/** A stream does not send a message twice on one link, so its messages stay here in case the gate starts again. */
const isStream = ({ rules }: GatedSource) => rules.kind === 'stream';

/** Gives back every message that need not be handed over. One that cannot be released goes back with its link. */
function returnRest({ driver, source }: GatedReceiver, tally: ShutdownTally): void {
  driver.returnUnseen((arrival) => {
    if (source.mustHandOver(arrival) || isStream(source)) return false;
    source.release(arrival);
    tally.returned++;
    return true;
  });
}

async function empty(member: GatedReceiver, tally: ShutdownTally, deadline: Deadline): Promise<void> {
  const { driver, source } = member;
  // Messages that cannot go back need not wait for the broker's answers.
  member.handOver.letLastThrough();
  source.identify();
  if (!(await deadline.wait(driver.quiet()))) return;
  if (!(await deadline.until(() => !source.isIdentifying))) return;
  // Only now is the credit gone, with which a failed message would come straight back.
  member.handOver.handlers.retryNow();
  returnRest(member, tally);
  member.handOver.letLastThrough();
  if (source.rules.ownsBacklog) await fetchBacklog(member, deadline);
}

export async function shutDown(gate: Membership, timeoutMs: number): Promise<ShutdownResult> {
  const tally = new ShutdownTally();
  gate.shutdown = tally;
  gate.warm = false;
  gate.stop();
  const isDone = () => gate.undecided.size === 0 && gate.sum((member) => member.unfinished) === 0;

  await gate.conditions.within(timeoutMs, async (deadline) => {
    await Promise.all([...gate.members].map((member) => empty(member, tally, deadline)));
    await deadline.until(isDone);
    for (const member of gate.members) {
      member.handOver.handlers.retryNow();
      returnRest(member, tally);
      member.credit.letsLastThrough = false;
      tally[isStream(member.source) ? 'returned' : 'abandoned'] += member.driver.machine.buffered;
    }
    tally.abandoned += gate.undecided.size + gate.sum(({ unsettled }) => unsettled.undecided) + gate.running;
    gate.shutdown = undefined;
    for (const member of gate.members) {
      member.credit.align();
      if (member.source.mustDetachBeforeClose) member.driver.detachNow();
    }
    // ActiveMQ Classic takes messages back only with a detach.
    await deadline.wait(Promise.allSettled([...gate.members].map(({ driver }) => driver.quiet())));
  });
  // rhea writes the last outcomes on its next tick.
  await setImmediate();
  const { returned, delivered, abandoned } = tally;
  return { returned, delivered, abandoned };
}
