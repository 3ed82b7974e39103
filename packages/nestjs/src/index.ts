export {
  InjectJmsConnection,
  JMS_CONNECTION,
  JmsBody,
  JmsContext,
  JmsListener,
  type JmsListenerOptions,
  JmsMessage,
} from './decorators';
export { JmsHealthIndicator, type JmsHealthResult } from './health-indicator';
export { JmsModule, type JmsModuleAsyncOptions } from './module';
export { JmsPools } from './pools';
export { JmsTemplate } from './template';
