/** The brokers' conventions, for work that is done with no connection. */
import type { Conventions } from '../codec/conventions';
import { activeMqConventions } from './activemq/conventions';
import { artemisConventions, artemisHeaderProperties } from './artemis/conventions';
import { plainConventions } from './generic/conventions';
import { rabbitMqConventions } from './rabbitmq/conventions';

/** For a message whose broker is not known yet: the conventions that allow the highest priority, and lists as properties. */
export const widestConventions: Conventions = rabbitMqConventions;

export const brokerHeaderProperties = artemisHeaderProperties;

export function conventionsNamed(name: unknown): Conventions {
  return (
    [rabbitMqConventions, artemisConventions, activeMqConventions].find((known) => known.name === name) ??
    plainConventions
  );
}
