import type { Conventions } from '../../codec/conventions';
import type { MessageContent } from '../../message/content';
import { plainConventions } from '../generic/conventions';

/** Set on a CORE message whose sender compressed it. Artemis undoes that for every body but bytes, and leaves this set. */
export const LARGE_COMPRESSED = '_AMQ_LARGE_COMPRESSED';
export const LARGE_SIZE = '_AMQ_LARGE_SIZE';

/** `__HDR_` holds an OpenWire sender's ids. Not `_AMQ_LVQ_NAME`, which is the sender's own key, nor the properties of a management request. */
const OWN_PROPERTY =
  /^(_AMQ_(LARGE_|ORIG_|ROUT|ACK_ROUTE_|SCALEDOWN_|BRIDGE_DUP|ACTUAL_EXPIRY|SCHED_|DUPL_ID|VALIDATED_USER)|__HDR_|__AMQ_CID$|JMSXDeliveryCount$)/;

export const artemisConventions: Conventions = {
  ...plainConventions,
  name: 'artemis',
  isBrokerProperty: (name) => OWN_PROPERTY.test(name),
  faultInBody({ properties, kind, body }: MessageContent) {
    if (kind !== 'bytes' || properties[LARGE_COMPRESSED] !== true) return undefined;
    const [length, sent] = [(body as Buffer).length, Number(properties[LARGE_SIZE])];
    if (length === sent) return undefined;
    return `it has ${length} bytes, and ${sent} were sent. Its CORE sender has compressLargeMessage=true, which Artemis does not undo for a bytes message`;
  },
};

/** The properties by which a CORE program sets a header, each with the send option that does so here. */
export const artemisHeaderProperties = {
  mapped: [
    ['_AMQ_GROUP_ID', 'groupId'],
    ['_AMQ_GROUP_SEQUENCE', 'groupSequence'],
  ],
  refused: [['_AMQ_SCHED_DELIVERY', 'deliveryDelayMs']],
} as const;
