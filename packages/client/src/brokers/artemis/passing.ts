/**
 * Artemis deletes a shared subscription that is not durable a moment after its last consumer has left, by its name, and
 * whether or not a new consumer has come. It does not tell that consumer, which then gets nothing.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { SourcePlan } from '../dialect';
import { lookUp, spelledAs } from '../generic/durable';
import { filtersIn } from '../generic/filters';
import type { LinkSpec } from '../link-spec';
import type { Prober } from '../probe';

/**
 * Such a deletion takes about a millisecond. It cannot be watched for, since Artemis closes the connection of an attach
 * that meets one halfway.
 */
const DELETION_MS = 40;

/** `lookupOf` gives the link that finds a durable subscription by its name. */
export async function openPassing(
  prober: Prober,
  name: string,
  link: LinkSpec,
  selector: string | undefined,
  lookupOf: (name: string) => LinkSpec,
): Promise<Pick<SourcePlan, 'link' | 'mayVanish' | 'verify'>> {
  async function find() {
    await sleep(DELETION_MS);
    // Its queue is named like that of a durable one with this suffix.
    return prober((probe) => lookUp(probe, lookupOf(`${name}:shared-volatile`)));
  }
  const found = selector === undefined ? undefined : await find();
  await sleep(DELETION_MS);
  return {
    link: found ? spelledAs(filtersIn(found.reply).selector, link, selector ?? '') : link,
    mayVanish: true,
    verify: async () => (await find()) !== undefined,
  };
}
