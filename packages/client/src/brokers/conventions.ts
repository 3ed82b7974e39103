/** How each broker shows, over AMQP 1.0, a message that came by another protocol. */
import { isMap } from 'node:util/types';
import { type Conventions, MAX_AMQP_PRIORITY, MAX_JMS_PRIORITY } from '../codec/conventions';
import type { MessageContent } from '../message/content';
import { isAboutJourney } from './broker-marks';
import { faultForAmqp091 } from './rabbitmq/amqp-0-9-1';

/** Set on a CORE message whose sender compressed it. Artemis undoes that for every body but bytes, and leaves this set. */
export const LARGE_COMPRESSED = '_AMQ_LARGE_COMPRESSED';
export const LARGE_SIZE = '_AMQ_LARGE_SIZE';
/** AMQP 0-9-1's `type`. */
export const BASIC_TYPE = 'x-basic-type';

/** `__HDR_` holds an OpenWire sender's ids. Not `_AMQ_LVQ_NAME`, which is the sender's own key, nor the properties of a management request. */
const ARTEMIS_PROPERTY =
  /^(_AMQ_(LARGE_|ORIG_|ROUT|ACK_ROUTE_|SCALEDOWN_|BRIDGE_DUP|ACTUAL_EXPIRY|SCHED_|DUPL_ID|VALIDATED_USER)|__HDR_|__AMQ_CID$|JMSXDeliveryCount$)/;
const ACTIVEMQ_PROPERTY = /^(AMQ_SCHEDULED_|(scheduledJobId|originalExpiration|dlqDeliveryFailureCause)$)/;
/** The last few are those of streams, federation, shovels and MQTT. */
const RABBITMQ_ANNOTATION = /^x-(opt-|basic-|amqp-1\.0-|stream-|received-from$|shovelled|mqtt-|reply-to-topic$)/;

export const plainConventions: Conventions = { maxPriority: MAX_JMS_PRIORITY };

/** AMQP allows no list or map as a property, and a broker that holds to that, as Qpid Broker-J does, closes the connection. */
export const strictConventions: Conventions = {
  ...plainConventions,
  faultInFields({ properties = {} }) {
    const [name] = Object.entries(properties).find(([, value]) => Array.isArray(value) || isMap(value)) ?? [];
    if (name === undefined) return undefined;
    return `The property ${JSON.stringify(name)} is an array or a Map, which this broker may not take. Send it as a string, or in the body.`;
  },
};

export const rabbitMqConventions: Conventions = {
  name: 'rabbitmq',
  maxPriority: MAX_AMQP_PRIORITY,
  typeAnnotation: BASIC_TYPE,
  emptyAddress: '/queues/',
  faultInFields: faultForAmqp091,
  isMovedProperty: (key) => !isAboutJourney(key) && !RABBITMQ_ANNOTATION.test(key),
};

export const artemisConventions: Conventions = {
  ...plainConventions,
  name: 'artemis',
  isBrokerProperty: (name) => ARTEMIS_PROPERTY.test(name),
  faultInBody({ properties, kind, body }: MessageContent) {
    if (kind !== 'bytes' || properties[LARGE_COMPRESSED] !== true) return undefined;
    const [length, sent] = [(body as Buffer).length, Number(properties[LARGE_SIZE])];
    if (length === sent) return undefined;
    return `it has ${length} bytes, and ${sent} were sent. Its CORE sender has compressLargeMessage=true, which Artemis does not undo for a bytes message`;
  },
};

export const activeMqConventions: Conventions = {
  ...plainConventions,
  name: 'activemq',
  isBrokerProperty: (name) => ACTIVEMQ_PROPERTY.test(name),
};

export function conventionsNamed(name: unknown): Conventions {
  return (
    [rabbitMqConventions, artemisConventions, activeMqConventions].find((known) => known.name === name) ??
    plainConventions
  );
}
