import { channels, type DeadLetterDiagnostic, type RetryDiagnostic } from '../connection/diagnostics';
import type { Runtime } from '../connection/runtime';
import type { Destination } from '../message/destination';
import { Message } from '../message/message';
import { type CopySource, prepareCopies, sendDeadLetter, sendRetry } from '../send/copies';
import { SessionCore } from '../session/session-core';
import { NoAcknowledger } from './acknowledge/automatic';
import { TransactedAcknowledger } from './acknowledge/transacted';
import type { Incoming } from './ledger';
import type { CopySender, Source } from './receiver';
import type { Copy } from './retry';
import { receiptOf } from './runner';

interface CopySession {
  readonly core: SessionCore;
  /** A transacted session takes one copy at a time. */
  turn: Promise<unknown>;
}

/** One of each kind for a connection, since a broker limits its sessions. */
const sessions = { auto: new WeakMap<Runtime, CopySession>(), transacted: new WeakMap<Runtime, CopySession>() };
const observer = { acknowledger: new NoAcknowledger(), closed: false };

/** Replaces a failed message with a retry or a dead letter. Where `transacted`, both happen or neither does. */
export class Copier implements CopySender {
  readonly #mode: 'auto' | 'transacted';

  constructor(transacted: boolean) {
    this.#mode = transacted ? 'transacted' : 'auto';
  }

  async prepare(source: Source, signal: AbortSignal | undefined): Promise<void> {
    const { redelivery, deadLetter } = source.settings;
    if (redelivery.delaysMs === undefined && deadLetter === undefined) return;
    await prepareCopies(source, copySourceOf(source), { delaysMs: redelivery.delaysMs, deadLetter }, signal);
    const { core } = this.#session(source.runtime);
    await source.runtime.failover.run((epoch) => core.sessionKeeper.in(epoch), signal);
  }

  async replace(source: Source, incoming: Incoming, copy: Copy): Promise<void> {
    const session = this.#session(source.runtime);
    const { core } = session;
    const { acknowledger } = core;
    const deadLetter = source.settings.deadLetter as Destination;
    const { delivery, arrivedAt } = incoming;
    const original = {
      bytes: delivery.bytes as Buffer,
      source: copySourceOf(source),
      attempts: copy.attempts,
      arrivedAt,
    };
    const send = () =>
      copy.kind === 'retried'
        ? sendRetry(core, original, copy.delayMs)
        : sendDeadLetter(core, original, deadLetter, copy);
    incoming.replacedBy = copy.kind;
    if (acknowledger instanceof TransactedAcknowledger) {
      const committed = session.turn.then(() => commitWith(acknowledger, incoming, send));
      session.turn = committed.catch(() => {});
      await committed;
    } else {
      await send();
      incoming.origin.settle(incoming, 'accepted');
    }
    const channel = copy.kind === 'retried' ? channels.retry : channels.deadLetter;
    if (!channel.hasSubscribers) return;
    const { attempts, error } = copy;
    const receipt = { ...receiptOf(source, new Message(incoming, observer)), attempts, error };
    const diagnostic: RetryDiagnostic | DeadLetterDiagnostic =
      copy.kind === 'retried' ? { ...receipt, delayMs: copy.delayMs } : { ...receipt, reason: copy.reason, deadLetter };
    channel.publish(diagnostic);
  }

  #session(runtime: Runtime): CopySession {
    const known = sessions[this.#mode].get(runtime);
    if (known && (!known.core.closed || runtime.closing)) return known;
    const session = { core: new SessionCore(runtime, this.#mode), turn: Promise.resolve() };
    sessions[this.#mode].set(runtime, session);
    return session;
  }
}

async function commitWith(acknowledger: TransactedAcknowledger, incoming: Incoming, send: () => Promise<void>) {
  try {
    await send();
  } catch (error) {
    await acknowledger.rollback();
    throw error;
  }
  await acknowledger.commitWith(incoming);
}

function copySourceOf({ link }: Source): CopySource {
  return {
    request: link.request,
    get plan() {
      return link.plan;
    },
    get attached() {
      return link.keeper.link?.open ?? false;
    },
  };
}
