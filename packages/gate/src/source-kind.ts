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
  /** What waits on the broker is for this link alone, and is deleted with it. */
  readonly ownsBacklog: boolean;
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

export const listOf = (capabilities: Terminus['capabilities']) => [capabilities ?? []].flat();

const rules = (kind: SourceKind, shared: boolean, ownsBacklog = false): SourceRules => ({ kind, shared, ownsBacklog });

export const UNKNOWN_SOURCE = rules('transient', false);
/** An address that Artemis would not tell about. It may be a topic, so it stays attached, or a queue that others wait on. */
export const UNIDENTIFIED = rules('transient', true);
export const QUEUE = rules('lasting', true);
export const PRIVATE_SUBSCRIPTION = rules('transient', false, true);

export const isTemporary = ({ dynamic, capabilities }: Terminus) =>
  Boolean(dynamic) || listOf(capabilities).some((capability) => String(capability).includes('temporary-'));

export const isTopic = ({ address, capabilities }: Terminus) =>
  listOf(capabilities).includes('topic') || TOPIC_ADDRESSES.artemis.test(address ?? '');

const CONTROL_ADDRESS = /^\/management$|(^|\/)\$(management|cbs)$|^activemq\.management$|^amq\.rabbitmq\.reply-to/;

/** Whether the source is a management, token or direct reply-to link, where what finds no credit is not kept. */
export const isControlSource = ({ address, capabilities }: Terminus) =>
  CONTROL_ADDRESS.test(address ?? '') || listOf(capabilities).map(String).includes('rabbitmq:volatile-queue');

/** The source in a receiver's options, which may be given as an address alone. */
export function sourceIn(linkOptions: unknown): Terminus {
  const source = typeof linkOptions === 'string' ? linkOptions : Object(linkOptions).source;
  return typeof source === 'string' ? { address: source } : Object(source);
}

export function classifySource(facts: SourceFacts, family: BrokerTraits['family']): SourceRules {
  const { asked, granted } = facts;
  const capabilities = [...listOf(asked.capabilities), ...listOf(granted.capabilities)];
  const address = granted.address ?? asked.address ?? '';
  const isStream =
    listOf(facts.offeredCapabilities).includes(STREAM_CAPABILITY) || STREAM_OFFSET_FILTER in (granted.filter ?? {});
  if (family === 'rabbitmq' && isStream) return rules('stream', false);
  if (isTemporary({ dynamic: Boolean(asked.dynamic), capabilities })) return PRIVATE_SUBSCRIPTION;

  if (capabilities.includes('topic') || TOPIC_ADDRESSES[family].test(address)) {
    const durable = Boolean(asked.durable) && asked.expiry_policy === 'never';
    const shared = capabilities.includes('shared');
    return rules(durable ? 'lasting' : 'transient', shared, !durable && !shared);
  }
  // A source that copies without being asked to is a topic; one that was asked to is a browsed queue.
  if ((granted.distribution_mode ?? asked.distribution_mode) === 'copy') {
    return rules('transient', false, asked.distribution_mode !== 'copy');
  }
  const statedQueue = capabilities.includes('queue') || address.includes('::');
  return family === 'artemis' && !statedQueue ? rules('unstated', true) : QUEUE;
}
