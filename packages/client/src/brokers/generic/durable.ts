/** A JMS broker deletes an idle durable subscription that is attached with another definition, so the client looks first. */
import { setTimeout as sleep } from 'node:timers/promises';
import { IllegalStateError, InvalidDestinationError } from '../../message/errors';
import { selectorKey } from '../../selector';
import type { Predecessor, SourcePlan } from '../dialect';
import type { LinkSpec } from '../link-spec';
import type { Probe, ProbeLink, Prober } from '../probe';
import { type Definition, filtersAlike, redefinitionError } from '../redefinition';
import { filtersIn, withSelector } from './filters';

const MIN_PAUSE_MS = 25;
const PAUSE_SPREAD_MS = 150;

/** A subscription that exists, with a link attached to it by its name alone. */
export interface Found {
  readonly name: string;
  readonly probe: Probe;
  readonly lookup: ProbeLink;
  /** The consumer's link, not yet attached. */
  readonly link: LinkSpec;
  readonly sameFilters: boolean;
}

/** How to learn what a broker's attach does not say of a subscription. */
export interface Inspector {
  /** Whether the consumer's attach would delete it. */
  wouldReplace(found: Found): Promise<boolean>;
  contents(found: Found): Promise<{ readonly topic: string; readonly isEmpty: boolean }>;
}

/** A subscription's definition and counts, with its topic as the broker spells it. */
export type Census = Omit<Predecessor, 'topic'> & { readonly address: string };

export function topicAt(address: string | undefined): string {
  return `the topic ${JSON.stringify(address)}`;
}

export interface DurableOpening {
  readonly name: string;
  readonly link: LinkSpec;
  readonly lookup: LinkSpec;
  readonly asked: Definition;
  readonly resuming: boolean;
}

/** Gives the link by which the subscription can be opened with no loss, or throws. */
export async function openDurable(
  prober: Prober,
  inspector: Inspector,
  opening: DurableOpening,
): Promise<Pick<SourcePlan, 'link' | 'inUseError'>> {
  const look = () => prober((probe) => lookAt(probe, inspector, opening));
  const first = await look();
  if (first.inUseError === undefined) return first;
  // Replicas start together, and the only message may just have been out with the look of another.
  await sleep(MIN_PAUSE_MS + Math.random() * PAUSE_SPREAD_MS);
  return look();
}

async function lookAt(
  probe: Probe,
  inspector: Inspector,
  opening: DurableOpening,
): Promise<Pick<SourcePlan, 'link' | 'inUseError'>> {
  const { name, asked } = opening;
  const lookup = await lookUp(probe, opening.lookup);
  if (lookup === undefined) return { link: opening.link };
  const filters = filtersIn(lookup.reply);
  const link = spelledAs(filters.selector, opening.link, asked.selector);
  const found = { name, probe, lookup, link, sameFilters: filtersAlike({ ...asked, ...filters }, asked) };
  if (!(await inspector.wouldReplace(found))) return { link };
  const { topic, isEmpty } = await inspector.contents(found);
  const has = { topic, ...filters };
  if (opening.resuming) throw redefinitionError(name, 'superseded', has, asked);
  if (!isEmpty) throw redefinitionError(name, 'backlog', has, asked);
  return { link, inUseError: redefinitionError(name, 'in use', has, asked) };
}

/** Absent if there is no such subscription, or if it is in use and so cannot be replaced. */
export function lookUp(probe: Probe, lookup: LinkSpec): Promise<ProbeLink | undefined> {
  return probe.attach(lookup).catch((error) => {
    if (error instanceof InvalidDestinationError || error instanceof IllegalStateError) return undefined;
    throw error;
  });
}

/** A broker compares selectors as text, so one that means the same is sent as the broker has it. */
export function spelledAs(stored: string, link: LinkSpec, asked: string): LinkSpec {
  return selectorKey(stored) === selectorKey(asked) ? withSelector(link, stored) : link;
}
