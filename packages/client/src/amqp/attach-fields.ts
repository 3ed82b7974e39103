import type { AttachReply, LinkSpec, Terminus } from '../brokers/link-spec';
import { encodeValue } from '../codec/value';
import { type AmqpValue, amqpArray, described, symbol, uint } from '../message/typed';
import { compositeOf, mapOf, symbolsOf, Type, textOf } from './performatives';
import type { AttachFields } from './rhea-internals';

const outcomes = amqpArray(
  'symbol',
  ['accepted', 'rejected', 'released', 'modified'].map((name) => `amqp:${name}:list`),
);
const failedByDefault = described(Type.modified, [true]);
const deleteOnClose = new Map([[symbol('lifetime-policy'), described(Type['delete-on-close'], [])]]);
const UNSETTLED_STATE = 2;
/** Enough for the frame's header, its other fields, and the wide form in which rhea writes lists and maps. */
const FIXED_ATTACH_BYTES = 56;

export function attachFieldsOf(spec: LinkSpec, receiving: boolean): AttachFields {
  const own: Terminus = { address: spec.localAddress };
  return {
    name: spec.name,
    presettled: spec.presettled ?? false,
    source: receiving ? sourceOf(spec.node as Terminus | null, failedByDefault) : sourceOf(own, null),
    target: targetOf(receiving ? own : spec.node),
    desiredCapabilities: spec.desiredCapabilities,
    properties: spec.properties,
  };
}

/** An upper bound on the size of the attach frame. */
export function attachBytesOf({ name, source, target, desiredCapabilities, properties = {} }: AttachFields): number {
  const variable = [name, source, target, symbols(desiredCapabilities), new Map(Object.entries(properties))];
  return encodeValue(variable).length + FIXED_ATTACH_BYTES;
}

/** Returns `undefined` if the broker refused the link. Its reason comes in the detach that follows. */
export function attachReplyOf(fields: readonly AmqpValue[], receiving: boolean): AttachReply | undefined {
  const node = compositeOf(fields[receiving ? 5 : 6]);
  if (node === undefined) return undefined;
  return {
    address: textOf(node.fields[0]),
    filters: mapOf(receiving ? node.fields[7] : undefined),
    copies: node.fields[6] === 'copy',
    offeredCapabilities: symbolsOf(fields[11]),
    maxMessageBytes: Number(fields[10] ?? 0) || Number.POSITIVE_INFINITY,
  };
}

function sourceOf(terminus: Terminus | null, defaultOutcome: AmqpValue): AmqpValue {
  if (terminus === null) return null;
  const filters = Object.entries(terminus.filters ?? {}).map(([key, filter]) => [symbol(key), filter] as const);
  return described(Type.source, [
    ...commonFields(terminus),
    terminus.copy ? symbol('copy') : null,
    filters.length > 0 ? new Map(filters) : null,
    defaultOutcome,
    outcomes,
    symbols(terminus.capabilities),
  ]);
}

function targetOf(terminus: LinkSpec['node']): AmqpValue {
  if (terminus === null) return null;
  if (terminus === 'coordinator') return described(Type.coordinator, [symbols(['amqp:local-transactions'])]);
  return described(Type.target, [...commonFields(terminus), symbols(terminus.capabilities)]);
}

function commonFields({ address, durable, dynamic }: Terminus): AmqpValue[] {
  return [
    address ?? null,
    uint(durable ? UNSETTLED_STATE : 0),
    symbol(durable ? 'never' : 'link-detach'),
    uint(0),
    dynamic ?? false,
    dynamic ? deleteOnClose : null,
  ];
}

function symbols(names: readonly string[] | undefined): AmqpValue {
  return names?.length ? amqpArray('symbol', names) : null;
}
