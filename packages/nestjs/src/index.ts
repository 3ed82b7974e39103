export { JmsBody, JmsContext, JmsListener, JmsMessage } from './decorators';
export { JmsHealthIndicator, type JmsHealthResult } from './health-indicator';
export type {
  JmsListenerDecorator,
  JmsListenerDefinition,
  JmsListenerFactory,
  JmsListenerOptions,
} from './listener-types';
export { JmsModule, type JmsModuleAsyncOptions, type JmsModuleOptions } from './module';
export { JmsPools } from './pools';
export { JmsTemplate } from './template';
export {
  getJmsToken,
  InjectJmsConnection,
  InjectJmsHealthIndicator,
  InjectJmsPools,
  InjectJmsTemplate,
  JMS_CONNECTION,
  type JmsProvider,
} from './tokens';
