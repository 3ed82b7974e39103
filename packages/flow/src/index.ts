export {
  type BrokerFamily,
  type BrokerTraits,
  brokerFamilies,
  familyOf,
  returnCouldDrop,
  traitsOf,
} from './broker-traits';
export { CreditDriver, type LinkPort } from './credit-driver';
export type { Hold } from './credit-machine';
export { Fifo } from './fifo';
