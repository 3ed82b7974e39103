import type { Conventions } from '../../codec/conventions';
import { plainConventions } from '../generic/conventions';

const OWN_PROPERTY = /^(AMQ_SCHEDULED_|(scheduledJobId|originalExpiration|dlqDeliveryFailureCause)$)/;

export const activeMqConventions: Conventions = {
  ...plainConventions,
  name: 'activemq',
  isBrokerProperty: (name) => OWN_PROPERTY.test(name),
};
