import { argumentChecker, type CheckArguments } from '@rhea-jms/flow';
import { ConfigurationError } from './errors';

export const checkArguments: CheckArguments = argumentChecker((message) => new ConfigurationError(message));
