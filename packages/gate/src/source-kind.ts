import type { BrokerTraits } from '@rhea-jms/flow';

/**
 * What a link reads from, as far as stopping is concerned.
 * - `lasting`: a queue or durable subscription, which keeps its messages without us.
 * - `unstated`: an Artemis address that may be a queue or a topic.
 * - `transient`: a plain subscription, a temporary queue or a browser, which ends with the link.
 * - `stream`: a RabbitMQ stream, which never redelivers.
 */
export type SourceKind = 'lasting' | 'unstated' | 'transient' | 'stream';

export interface Terminus {
  readonly address?: string | null;
  readonly dynamic?: boolean;
  readonly durable?: number;
  readonly expiry_policy?: string;
  readonly distribution_mode?: string | null;
  readonly capabilities?: string | readonly string[] | null;
  readonly filter?: Record<string, unknown> | null;
}

/** What the two attach frames say about a source. */
export interface SourceFacts {
  readonly asked: Terminus;
  readonly granted: Terminus;
  readonly offeredCapabilities: Terminus['capabilities'];
  readonly presettled: boolean;
}

export interface SourceRules {
  readonly kind: SourceKind;
  /** A message that is given back can reach another consumer. */
  readonly shared: boolean;
}

export const STREAM_OFFSET_FILTER = 'rabbitmq:stream-offset-spec';
// RabbitMQ offers filter expressions on streams alone.
const STREAM_CAPABILITY = 'AMQP_FILTEX_PROP_V1_0';

const TOPIC_ADDRESSES: Record<BrokerTraits['family'], RegExp> = {
  rabbitmq: /^\/(topic|exchange)\//,
  artemis: /^topic:\/\//,
  activemq: /^topic:\/\//,
  generic: /^topic:\/\//,
};

const listOf = (capabilities: Terminus['capabilities']) => [capabilities ?? []].flat();

export function classifySource(facts: SourceFacts, family: BrokerTraits['family']): SourceRules {
  const { asked, granted } = facts;
  const capabilities = [...listOf(asked.capabilities), ...listOf(granted.capabilities)];
  const address = granted.address ?? asked.address ?? '';
  const isStream =
    listOf(facts.offeredCapabilities).includes(STREAM_CAPABILITY) || STREAM_OFFSET_FILTER in (granted.filter ?? {});
  if (family === 'rabbitmq' && isStream) return { kind: 'stream', shared: false };

  const temporary = asked.dynamic || capabilities.some((capability) => capability.includes('temporary-'));
  if (temporary || facts.presettled) return { kind: 'transient', shared: false };

  if (capabilities.includes('topic') || TOPIC_ADDRESSES[family].test(address)) {
    const durable = Boolean(asked.durable) && asked.expiry_policy === 'never';
    return { kind: durable ? 'lasting' : 'transient', shared: capabilities.includes('shared') };
  }
  if ((granted.distribution_mode ?? asked.distribution_mode) === 'copy') return { kind: 'transient', shared: false };

  const statedQueue = capabilities.includes('queue') || address.includes('::');
  return { kind: family === 'artemis' && !statedQueue ? 'unstated' : 'lasting', shared: true };
}
