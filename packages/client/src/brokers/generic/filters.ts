/** The filters by which Qpid JMS asks for a selector and for noLocal. */
import { Described, type Descriptor, described } from '../../message/typed';
import type { AttachReply, LinkSpec, Terminus } from '../link-spec';

const SELECTOR = 0x0000_468c_0000_0004;
const NO_LOCAL = 0x0000_468c_0000_0003;

export const selectorDescriptors: readonly Descriptor[] = [SELECTOR, 'apache.org:selector-filter:string'];
export const noLocalDescriptors: readonly Descriptor[] = [NO_LOCAL, 'apache.org:no-local-filter:list'];

/** A selector that no message matches. */
export const NOTHING = '1=0';

export function filtersFor(selector: string | undefined, noLocal = false): Record<string, Described> {
  const filters: Record<string, Described> = {};
  if (selector) filters['jms-selector'] = described(BigInt(SELECTOR), selector);
  if (noLocal) filters['no-local'] = described(BigInt(NO_LOCAL), 'NoLocalFilter{}');
  return filters;
}

export function withSelector(link: LinkSpec, selector: string): LinkSpec {
  const node = link.node as Terminus;
  return { ...link, node: { ...node, filters: { ...node.filters, ...filtersFor(selector) } } };
}

/** In the answer to a look-up a broker chooses the keys, so only the descriptors tell the filters apart. */
export function filtersIn({ filters }: AttachReply): { selector: string; noLocal: boolean } {
  const find = (descriptors: readonly Descriptor[]) =>
    [...filters.values()].find(
      (filter): filter is Described => filter instanceof Described && descriptors.includes(filter.descriptor),
    );
  const selector = find(selectorDescriptors)?.value;
  return { selector: typeof selector === 'string' ? selector : '', noLocal: find(noLocalDescriptors) !== undefined };
}
