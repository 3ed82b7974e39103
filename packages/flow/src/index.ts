export { onAbort, untilAborted } from './abort';
export { argumentChecker, type CheckArguments } from './argument-checker';
export { artemisManagement } from './artemis-management';
export { BoundedMap } from './bounded-map';
export {
  type BrokerFamily,
  type BrokerTraits,
  brokerFamilies,
  countedReturns,
  familyOf,
  returnCouldDrop,
  traitsOf,
} from './broker-traits';
export { BufferedDriver } from './buffered-driver';
export { Chain, type Place } from './chain';
export { CreditDriver, type CreditPort } from './credit-driver';
export { errorText, stackText } from './error-text';
export { Fifo } from './fifo';
export { Mutex } from './mutex';
export { nearestName } from './nearest-name';
export { type Advice, type CheckOptions, describeType, optionChecker } from './option-checker';
export * from './option-rules';
export { Timeout } from './timeout';
