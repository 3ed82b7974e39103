import { exchangeAndKey } from '../brokers/telemetry';
import { destinationName, type Route } from './attributes';

/** Publishers often put an id in a topic's name, so few of those are kept. */
const MAX_PUBLISHED_TOPICS = 20;
const MAX_OTHERS = 200;

/** Limits how many destination names appear in span names and metrics. The first names to be used are the ones kept. */
export class BoundedNames {
  readonly #publishedTopics = new Set<string>();
  readonly #others = new Set<string>();

  /** Uses only the exchange's name, since a sender may use a different routing key for each message. */
  sentTo({ broker, destination }: Route): string | undefined {
    if (destination.temporary) return undefined;
    const [exchange] = exchangeAndKey(broker.family, destination) ?? [];
    if (exchange === undefined && destination.kind === 'topic')
      return admit(this.#publishedTopics, MAX_PUBLISHED_TOPICS, destination.name);
    return admit(this.#others, MAX_OTHERS, exchange ?? destination.name);
  }

  readFrom(route: Route): string | undefined {
    return route.destination.temporary ? undefined : admit(this.#others, MAX_OTHERS, destinationName(route));
  }
}

function admit(names: Set<string>, limit: number, name: string): string | undefined {
  if (names.size < limit) names.add(name);
  return names.has(name) ? name : undefined;
}
