/**
 * Artemis deletes a shared subscription that is not durable a moment after its last consumer has left, by its name, and
 * whether or not a new consumer has come. It does not tell that consumer, which then gets nothing.
 */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JmsError } from '../../message/errors';
import type { SourcePlan } from '../dialect';
import { lookUp, spelledAs } from '../generic/durable';
import { filtersIn, NOTHING, withSelector } from '../generic/filters';
import type { LinkSpec } from '../link-spec';
import type { Probe, Prober } from '../probe';

const LOOK_PAUSES_MS = [0, 2, 10, 50, 200, 500, 1000];

/** `lookupOf` gives the link that finds a durable subscription by its name. */
export async function openPassing(
  prober: Prober,
  name: string,
  link: LinkSpec,
  selector: string | undefined,
  lookupOf: (name: string) => LinkSpec,
): Promise<Pick<SourcePlan, 'link' | 'verify'>> {
  // Its queue is named like that of a durable one with this suffix.
  const find = (probe: Probe, subscription: string) =>
    lookUp(probe, lookupOf(`${subscription}:shared-volatile`)).then(async (found) => {
      await found?.detach();
      return found;
    });

  /** Artemis carries out these deletions in order, so all that were due are done when one of our own is. */
  async function awaitDeletions(probe: Probe): Promise<void> {
    const marker = `rhea-jms-marker-${randomUUID()}`;
    await (await probe.attach({ ...withSelector(link, NOTHING), name: `${marker}|volatile` })).detach();
    for (const pauseMs of LOOK_PAUSES_MS) {
      if (pauseMs > 0) await sleep(pauseMs);
      if ((await find(probe, marker)) === undefined) return;
    }
  }

  async function findSettled(probe: Probe) {
    await awaitDeletions(probe);
    return find(probe, name);
  }

  const spelled = await prober(async (probe) => {
    const found = selector === undefined ? undefined : await findSettled(probe);
    await awaitDeletions(probe);
    return found && spelledAs(filtersIn(found.reply).selector, link, selector ?? '');
  }).catch(unlessRetryable);
  const verify = () => prober(async (probe) => (await findSettled(probe)) !== undefined).catch(unlessRetryable);
  return { link: spelled ?? link, verify: async () => (await verify()) ?? true };
}

/** A user may have rights to the subscription's own queue and no other. The consumer's attach shows any other refusal. */
function unlessRetryable(error: JmsError): undefined {
  if (error.retryable) throw error;
  return undefined;
}
