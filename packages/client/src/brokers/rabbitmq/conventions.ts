import { type Conventions, MAX_AMQP_PRIORITY } from '../../codec/conventions';
import { isAboutJourney } from '../broker-marks';
import { faultForAmqp091, isShortString } from './amqp-0-9-1';

/** The last few are those of streams, federation, shovels and MQTT. */
const OWN_ANNOTATION = /^x-(opt-|basic-|amqp-1\.0-|stream-|received-from$|shovelled|mqtt-|reply-to-topic$)/;

export const rabbitMqConventions: Conventions = {
  name: 'rabbitmq',
  maxPriority: MAX_AMQP_PRIORITY,
  typeAnnotation: 'x-basic-type',
  // An AMQP 0-9-1 reader could not take a longer type, and RabbitMQ keeps this one for its own use.
  fitsTypeAnnotation: (type) => isShortString(type) && type !== 'amqp-1.0',
  emptyAddress: '/queues/',
  faultInFields: faultForAmqp091,
  isMovedProperty: (key) => !isAboutJourney(key) && !OWN_ANNOTATION.test(key),
};
