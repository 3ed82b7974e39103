import { Inject, type InjectionToken } from '@nestjs/common';
import { describeType } from '@rhea-jms/flow';
import { ConfigurationError } from 'rhea-jms';
import { JmsHealthIndicator } from './health-indicator';
import { checkArguments } from './options';
import { JmsPools } from './pools';
import { JmsTemplate } from './template';

/** The token under which the `Connection` is provided. */
export const JMS_CONNECTION: symbol = Symbol.for('rhea-jms.nestjs.connection');

/** What each connection provides. */
export type JmsProvider = typeof JmsTemplate | typeof JmsPools | typeof JmsHealthIndicator | typeof JMS_CONNECTION;

/** The token of a named connection's provider, as in `app.get(getJmsToken(JmsTemplate, 'legacy'))`. */
export function getJmsToken(provider: JmsProvider, connection?: string): InjectionToken {
  checkArguments('getJmsToken()', arguments, 2);
  // A bundler may rename a class.
  const label = new Map<JmsProvider, string>([
    [JMS_CONNECTION, 'JmsConnection'],
    [JmsTemplate, 'JmsTemplate'],
    [JmsPools, 'JmsPools'],
    [JmsHealthIndicator, 'JmsHealthIndicator'],
  ]).get(provider);
  if (label === undefined)
    throw new ConfigurationError('getJmsToken() takes JmsTemplate, JmsPools, JmsHealthIndicator or JMS_CONNECTION.');
  if (connection === undefined) return provider;
  if (typeof connection === 'string' && connection !== '') return `${label}:${connection}`;
  throw new ConfigurationError(`The name of a connection must be text, not ${describeType(connection)}.`);
}

/** Injects the `Connection`. The module starts and closes it. */
export function InjectJmsConnection(connection?: string): PropertyDecorator & ParameterDecorator {
  checkArguments('@InjectJmsConnection()', arguments, 1);
  return Inject(getJmsToken(JMS_CONNECTION, connection));
}

/** Injects a named connection's `JmsTemplate`. */
export function InjectJmsTemplate(connection?: string): PropertyDecorator & ParameterDecorator {
  checkArguments('@InjectJmsTemplate()', arguments, 1);
  return Inject(getJmsToken(JmsTemplate, connection));
}

/** Injects a named connection's `JmsPools`. */
export function InjectJmsPools(connection?: string): PropertyDecorator & ParameterDecorator {
  checkArguments('@InjectJmsPools()', arguments, 1);
  return Inject(getJmsToken(JmsPools, connection));
}

/** Injects a named connection's `JmsHealthIndicator`. */
export function InjectJmsHealthIndicator(connection?: string): PropertyDecorator & ParameterDecorator {
  checkArguments('@InjectJmsHealthIndicator()', arguments, 1);
  return Inject(getJmsToken(JmsHealthIndicator, connection));
}
