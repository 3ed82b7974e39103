import type { Direction, FaultProxy } from '@rhea-jms/testing/fault-proxy';
import type { Random } from '../../packages/testing/test/numbers';
import type { Side, Workload } from './workload';

/** One fault, and the batch of messages that it disturbs. */
export interface Round {
  readonly workload: Workload;
  readonly below: Random;
  readonly batch: number;
  /** Lets the batch flow. */
  release(): void;
  /** Lets the batch flow, and resolves at a random point in it. */
  flow(): Promise<void>;
}

/** Resolves once the fault has struck and its cause is gone. */
export type Fault = (round: Round) => Promise<void>;

/** Every message takes more than this on the wire. */
const MESSAGE_BYTES = 200;
/** A reconnect takes more than this in either direction. */
const HANDSHAKE_BYTES = 400;
/** Outcomes come in ranges, so a batch may have few bytes of them. */
const OUTCOME_BYTES = 50;

interface Spot {
  readonly side: Side;
  readonly proxy: FaultProxy;
  readonly direction: Direction;
  readonly bytes: number;
}

/** A byte that the coming batch is sure to carry, on either connection and in either direction. */
function spotIn({ workload, below, batch }: Round): Spot {
  const side = workload.sides[below(2)] as Side;
  const direction = below(2) ? 'toBroker' : 'toClient';
  const carriesMessages = (side === workload.producing) === (direction === 'toBroker');
  const bytes = 1 + below(carriesMessages ? batch * MESSAGE_BYTES : OUTCOME_BYTES);
  return { side, proxy: side.proxies[0] as FaultProxy, direction, bytes };
}

async function struck({ workload }: Round, what: string, fault: Promise<unknown>): Promise<void> {
  let done = false;
  void fault.then(() => (done = true));
  await workload.until(what, () => done);
}

/** Runs `strike`, and waits until the client has noticed. */
async function interrupting({ workload }: Round, side: Side, strike: () => Promise<unknown>): Promise<void> {
  const before = side.interruptions;
  await strike();
  await workload.until('the client noticed the fault', () => side.interruptions > before);
}

/** Holds the pool in mid-batch until the batch is with the broker. Half the time its socket is cut meanwhile. */
async function holding(round: Round, hold: () => Promise<void>, lift: () => Promise<void>): Promise<void> {
  const { workload, below } = round;
  const { consuming } = workload;
  const cuts = below(2) === 0;
  await round.flow();
  const holds = hold();
  workload.held = true;
  if (cuts) await interrupting(round, consuming, async () => consuming.proxies[0]?.cut());
  await holds;
  await workload.until('the batch was sent', () => workload.settled === workload.sent);
  await workload.until('the pool was restored', () => consuming.restorations === consuming.interruptions);
  workload.held = false;
  await lift();
}

export const networkFaults: Readonly<Record<string, Fault>> = {
  cut(round) {
    const { side, proxy, direction, bytes } = spotIn(round);
    round.release();
    return interrupting(round, side, () => struck(round, 'the cut struck', proxy.cutAfter(bytes, direction)));
  },
  async 'cut, and cut the reconnect'(round) {
    const { side, proxy, direction } = spotIn(round);
    const bytes = round.below(HANDSHAKE_BYTES);
    await round.flow();
    await interrupting(round, side, () => {
      proxy.cut();
      return struck(round, 'the second cut struck', proxy.cutAfter(bytes, direction));
    });
  },
  async 'black hole'(round) {
    const { side, proxy, direction, bytes } = spotIn(round);
    round.release();
    await interrupting(round, side, () => struck(round, 'the hole opened', proxy.blackHoleAfter(bytes, direction)));
    // What the hole held now reaches the broker late, on the old connection.
    proxy.heal();
  },
  'stop and start'(round) {
    const { connection } = round.workload.consuming;
    return holding(
      round,
      () => connection.stop(),
      () => connection.start(),
    );
  },
  'pause and resume'(round) {
    const { pool } = round.workload;
    return holding(
      round,
      () => pool.pause(),
      () => pool.resume(),
    );
  },
};

interface Killable {
  kill(signal: 'SIGTERM' | 'SIGKILL'): Promise<void>;
  restart(): Promise<void>;
}

export function brokerFault(broker: Killable, signal: 'SIGTERM' | 'SIGKILL'): Fault {
  return async (round) => {
    await round.flow();
    await broker.kill(signal);
    await broker.restart();
  };
}
