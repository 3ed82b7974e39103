export type { TestBrokerOptions } from './broker/options';
export { type QueueOrName, startTestBroker, type TestBroker } from './broker/test-broker';
export type { WaitingMessage } from './broker/waiting-message';
