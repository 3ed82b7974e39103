import { randomUUID } from 'node:crypto';
import { Deadline } from '../../async/deadline';
import { HeaderField, MessageParts } from '../../codec/message-parts';
import type { JmsError } from '../../message/errors';
import { uint } from '../../message/typed';
import { filtersFor } from '../generic/filters';
import type { Probe, Prober } from '../probe';

const TOLERANCE_MS = 100;
const TRUSTED_FOR_MS = 600_000;
const PATIENCE_MS = 2000;
const LIFETIME_MS = 60_000;

/** Knows whether this machine's clock agrees with the broker's. Where that cannot be learnt, it does not. */
export class ArtemisClock {
  agrees = false;
  readonly #prober: Prober;
  #checking: Promise<unknown> | undefined;
  /** Both clocks of this machine at the latest check. They part when the time of day is set. */
  #checked: { readonly time: number; readonly uptime: number } | undefined;
  /** The broker logs each refusal, so one is enough. */
  #refused = false;

  constructor(prober: Prober) {
    this.#prober = prober;
  }

  /** What to wait for before `agrees` is read, if anything. It never rejects. */
  check(): Promise<unknown> | undefined {
    if (this.#checking !== undefined || this.#refused) return this.#checking;
    const now = { time: Date.now(), uptime: performance.now() };
    const last = this.#checked;
    const ageMs = last ? now.uptime - last.uptime : Number.POSITIVE_INFINITY;
    if (last && ageMs < TRUSTED_FOR_MS && Math.abs(now.time - last.time - ageMs) < TOLERANCE_MS) return undefined;
    this.#checked = now;
    this.agrees = false;
    const asked = this.#prober(compare).then(
      (agrees) => (this.agrees = agrees && this.#checked === now),
      (error: JmsError) => (this.#refused = !error.retryable),
    );
    this.#checking = new Deadline(PATIENCE_MS).allow(asked).then(() => (this.#checking = undefined));
    return this.#checking;
  }
}

/** The broker adds a message's lifetime to its own time, and a selector can test the sum. */
async function compare(probe: Probe): Promise<boolean> {
  const [name, label] = [`rhea-jms:clock:${randomUUID()}`, 'a temporary queue'];
  const { address } = (await probe.attach({ name, label, node: { dynamic: true } })).reply;
  const node = { address, capabilities: ['temporary-queue'] };
  const message = new MessageParts(Buffer.alloc(0));
  message.header.write(HeaderField.TimeToLive, uint(LIFETIME_MS));
  const earliest = Date.now() + LIFETIME_MS - TOLERANCE_MS;
  await probe.send({ name: `${name}:sender`, label, node }, message.encode());
  const filters = filtersFor(`AMQExpiration BETWEEN ${earliest} AND ${Date.now() + LIFETIME_MS + TOLERANCE_MS}`);
  const reader = await probe.attach({ name: `${name}:reader`, label, presettled: true, node: { ...node, filters } });
  const agrees = (await reader.peek()) !== undefined;
  await reader.detach();
  return agrees;
}
