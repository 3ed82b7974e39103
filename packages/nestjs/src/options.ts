import { argumentChecker, type CheckArguments, type CheckOptions, optionChecker, type Rule } from '@rhea-jms/flow';
import { ConfigurationError } from 'rhea-jms';

export const checkArguments: CheckArguments = argumentChecker((message) => new ConfigurationError(message));
export const checkOptions: CheckOptions = optionChecker((message) => new ConfigurationError(message));

export const list: Rule = { expected: 'an array', accepts: Array.isArray };
