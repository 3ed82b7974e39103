export {
  type BrokerFamily,
  type BrokerTraits,
  brokerFamilies,
  countedReturns,
  familyOf,
  returnCouldDrop,
  traitsOf,
} from './broker-traits';
export { BufferedDriver, type LinkPort } from './buffered-driver';
export { Chain, type Place } from './chain';
export { CreditDriver, type CreditPort } from './credit-driver';
export type { Hold, MessageCounts } from './credit-machine';
export { Fifo } from './fifo';
export { Timeout } from './timeout';
