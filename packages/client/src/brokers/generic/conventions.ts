import { isMap } from 'node:util/types';
import { type Conventions, MAX_JMS_PRIORITY } from '../../codec/conventions';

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
