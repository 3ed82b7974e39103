import { errorText } from '@rhea-jms/flow';
import { deniesPermission, hasAllConsumers } from '../brokers/detect';
import {
  ConnectionError,
  IllegalStateError,
  InvalidClientIdError,
  InvalidDestinationError,
  JmsError,
  MessageFormatError,
  ResourceAllocationError,
  SecurityError,
} from '../message/errors';
import type { AmqpValue } from '../message/typed';
import { compositeOf, mapOf, Type, textOf } from './performatives';

/** An error as a broker states it. */
export interface Condition {
  readonly name: string;
  readonly description: string;
  readonly info: ReadonlyMap<AmqpValue, AmqpValue>;
}

const MAX_DESCRIPTION_CHARS = 500;

export function conditionOf(value: AmqpValue | undefined): Condition | undefined {
  const error = compositeOf(value);
  if (error?.type !== Type.error) return undefined;
  const [name, description, info] = error.fields;
  return { name: textOf(name) ?? '', description: textOf(description) ?? '', info: mapOf(info) };
}

/** The broker's text is quoted because it often repeats a user's input, whose line breaks must not reach a log. */
export function explain(happened: string, condition: Condition | undefined): string {
  if (condition === undefined) return `${happened}.`;
  const said = [condition.name, condition.description].filter(Boolean).join(': ');
  return `${happened}: ${JSON.stringify(errorText(said)?.slice(0, MAX_DESCRIPTION_CHARS))}`;
}

const errorTypes = new Map<string | undefined, typeof JmsError>([
  ['amqp:unauthorized-access', SecurityError],
  ['amqp:resource-limit-exceeded', ResourceAllocationError],
  ['amqp:not-found', InvalidDestinationError],
  ['amqp:resource-deleted', InvalidDestinationError],
  ['amqp:resource-locked', IllegalStateError],
  ['amqp:illegal-state', IllegalStateError],
]);

/** The error for a link, session or delivery that the broker ended or refused. */
export function errorFor(happened: string, condition: Condition | undefined, otherwise: JmsError['code']): JmsError {
  const message = explain(happened, condition);
  const details = { condition: condition?.name };
  if (condition?.name === 'amqp:link:message-size-exceeded') {
    return new MessageFormatError(message, { ...details, code: 'MESSAGE_TOO_LARGE' });
  }
  if (hasAllConsumers(condition?.description)) return new ResourceAllocationError(message, details);
  const ErrorType = deniesPermission(condition?.description) ? SecurityError : errorTypes.get(condition?.name);
  return ErrorType ? new ErrorType(message, details) : new JmsError(message, { ...details, code: otherwise });
}

/** The error for a connection that the broker closed. */
export function closeErrorFor(address: string, condition: Condition | undefined): JmsError {
  const message = explain(`The broker at ${address} closed the connection`, condition);
  const details = { condition: condition?.name };
  if (condition?.name === 'amqp:unauthorized-access') return new SecurityError(message, details);
  const idInUse = condition?.name === 'amqp:invalid-field' && condition.info.get('invalid-field') === 'container-id';
  if (!idInUse) return new ConnectionError(message, details);
  return new InvalidClientIdError(`${message}. Another connection has this client id.`, details);
}
