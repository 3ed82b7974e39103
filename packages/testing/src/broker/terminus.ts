import { noLocalDescriptors, selectorDescriptors } from '@rhea-jms/client/brokers/generic/filters';
import { Described } from '@rhea-jms/client/message/typed';
import { compileSelector } from '@rhea-jms/client/selector';
import { describes } from '../wire/composites';
import { notModelled, Refusal } from '../wire/refusal';
import type { Composite } from '../wire/schema';
import { type DestinationKind, destinationKinds } from './destinations';
import type { StoredMessage } from './stored-message';

const knownCapabilities: readonly string[] = [...destinationKinds, 'shared', 'global'];

/**
 * The kind of destination that a source or target names. Throws a `Refusal` if it asks for a feature that is not
 * modelled.
 */
export function kindOf(terminus: Composite<'source' | 'target'>): DestinationKind | undefined {
  const { capabilities = [], dynamicNodeProperties = {} } = terminus;
  const unknown = capabilities.find((capability) => !knownCapabilities.includes(capability));
  if (unknown !== undefined) throw notModelled(`the capability ${JSON.stringify(unknown)}`);
  const lifetime = dynamicNodeProperties['lifetime-policy'];
  if (lifetime && !(lifetime instanceof Described && describes(lifetime.descriptor, 'delete-on-close'))) {
    throw notModelled('lifetime policies other than delete-on-close');
  }
  const kinds = destinationKinds.filter((kind) => capabilities.includes(kind));
  if (kinds.length > 1) throw new Refusal('amqp:invalid-field', `A destination cannot be ${kinds.join(' and ')}.`);
  return kinds[0];
}

export interface Filters {
  /** Empty when there is none. */
  readonly selector: string;
  readonly noLocal: boolean;
  matches(message: StoredMessage, failures: number): boolean;
}

export const noFilters: Filters = { selector: '', noLocal: false, matches: () => true };

/** Reads a source's filters, which are known by their descriptors and not by their keys. */
export function filtersOf({ filter = {} }: Composite<'source'>, containerId: string): Filters {
  let selector = '';
  let noLocal = false;
  for (const [key, entry] of Object.entries(filter)) {
    if (entry === null) continue;
    if (entry instanceof Described && noLocalDescriptors.includes(entry.descriptor)) {
      noLocal = true;
    } else if (entry instanceof Described && selectorDescriptors.includes(entry.descriptor)) {
      if (typeof entry.value !== 'string') throw new Refusal('amqp:invalid-field', 'A selector must be a string.');
      if (selector) throw notModelled('two selectors on one link');
      selector = entry.value.trim() && entry.value;
    } else {
      throw notModelled(`the filter ${JSON.stringify(key)}`);
    }
  }
  const selects = selector ? compile(selector) : noFilters.matches;
  return {
    selector,
    noLocal,
    matches: (message, failures) => !(noLocal && message.origin === containerId) && selects(message, failures),
  };
}

function compile(selector: string): Filters['matches'] {
  try {
    const selects = compileSelector(selector);
    return (message, failures) => selects(message.content(failures));
  } catch (thrown) {
    throw Refusal.from(thrown, 'amqp:invalid-field');
  }
}
