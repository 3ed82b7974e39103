import { type CheckOptions, optionChecker } from '@rhea-jms/flow';
import { ConfigurationError } from '../message/errors';

export {
  type Advice,
  abortSignal,
  anything,
  callable,
  describeType,
  either,
  flag,
  infinity,
  integer,
  milliseconds,
  millisecondsFrom,
  millisecondsOrInfinity,
  nonEmptyText,
  oneOf,
  type Rule,
  type Rules,
  record,
  text,
} from '@rhea-jms/flow';

export const checkOptions: CheckOptions = optionChecker((message) => new ConfigurationError(message));
