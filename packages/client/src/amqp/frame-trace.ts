import createDebug from 'debug';
import { decodeValue } from '../codec/value';
import type { AmqpValue } from '../message/typed';
import { compositeOf, Type } from './performatives';

const log = createDebug('rhea-jms:frames');

const typeNames = new Map<number, string>(Object.entries(Type).map(([name, code]) => [code, name]));

const fieldNames: Readonly<Record<string, string>> = {
  open: 'container-id hostname max-frame-size channel-max idle-time-out out-locales in-locales offered desired properties',
  begin: 'remote-channel next-outgoing-id incoming-window outgoing-window handle-max offered desired properties',
  attach:
    'name handle receiver snd-settle-mode rcv-settle-mode source target unsettled incomplete initial-delivery-count max-message-size offered desired properties',
  flow: 'next-incoming-id incoming-window next-outgoing-id outgoing-window handle delivery-count credit available drain echo properties',
  transfer: 'handle delivery-id tag format settled more rcv-settle-mode state resume aborted batchable',
  disposition: 'receiver first last settled state batchable',
  detach: 'handle closed error',
  end: 'error',
  close: 'error',
  error: 'condition description info',
  rejected: 'error',
  modified: 'delivery-failed undeliverable-here annotations',
  source:
    'address durable expiry-policy timeout dynamic node-properties distribution-mode filter default-outcome outcomes capabilities',
  target: 'address durable expiry-policy timeout dynamic node-properties capabilities',
  coordinator: 'capabilities',
  declared: 'txn-id',
  'transactional-state': 'txn-id outcome',
};

export function tracing(): boolean {
  return log.enabled;
}

/** Logs whole frames. It never sees the login, and shows only the size of a message. */
export function traceFrames(label: string, bytes: Buffer): void {
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = start + bytes.readUInt32BE(start);
    log(
      '%s %d %s',
      label,
      bytes.readUInt16BE(start + 6),
      describeBody(bytes, start + bytes.readUInt8(start + 4) * 4, end),
    );
  }
}

function describeBody(bytes: Buffer, start: number, end: number): string {
  if (start >= end) return 'heartbeat';
  try {
    const performative = decodeValue(bytes, start, end);
    return describe(performative.value) + (performative.end < end ? ` + ${end - performative.end} bytes` : '');
  } catch {
    return `${end - start} unreadable bytes`;
  }
}

function describe(value: AmqpValue): string {
  const composite = compositeOf(value);
  if (composite !== undefined) {
    const name = typeNames.get(composite.type) ?? String(composite.type);
    const names = fieldNames[name]?.split(' ') ?? [];
    const fields = composite.fields.flatMap((field, at) =>
      field === null || field === false ? [] : `${names[at] ?? at}=${describe(field)}`,
    );
    return `${name}(${fields.join(' ')})`;
  }
  if (value instanceof Uint8Array) return `0x${Buffer.from(value).toString('hex', 0, 32)}`;
  if (value instanceof Map)
    return `{${[...value].map(([key, item]) => `${describe(key)}: ${describe(item)}`).join(', ')}}`;
  if (Array.isArray(value)) return `[${value.map(describe).join(', ')}]`;
  if (typeof value === 'object' && value !== null && 'value' in value) return describe(value.value as AmqpValue);
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}
