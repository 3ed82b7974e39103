import { type Destination, describeDestination } from '../../message/destination';
import { InvalidDestinationError } from '../../message/errors';
import type { DialectContext, Feature, Resumption, SourcePlan, SourceRequest } from '../dialect';
import { GenericDialect } from '../generic/dialect';
import { activeMqConventions } from './conventions';

export class ActiveMqDialect extends GenericDialect {
  override readonly conventions = activeMqConventions;
  /** It does not read the address of a message that holds a type that JMS lacks, such as a timestamp. */
  override readonly relaysAnonymously = false;

  constructor(context: DialectContext) {
    super(context, 'ActiveMQ Classic');
  }

  override require(feature: Feature): void {
    if (feature !== 'delivery delay') return super.require(feature);
    throw this.unsupported(
      feature,
      "It offers the feature also when it will deliver at once. If its schedulerSupport is on, send with dialect: 'generic'.",
    );
  }

  override async planSource(request: SourceRequest, resumption: Resumption | undefined): Promise<SourcePlan> {
    // Asked on the link, it would make or replace an unshared durable subscription before it said no.
    if (request.subscription?.shared) throw this.unsupported('shared subscriptions', 'Share a queue instead.');
    return super.planSource(request, resumption);
  }

  protected override nodeNameOf(destination: Destination): string {
    const { name } = destination;
    const wildcard = destination.kind === 'topic' && destination.wildcard;
    const misread = (problem: string) =>
      new InvalidDestinationError(`ActiveMQ Classic would misread ${describeDestination(destination)}: ${problem}`);
    const [special] = (wildcard ? /[,?>]/ : /[,?>*]/).exec(name) ?? [];
    if (special) throw misread(`to it, "${special}" in a name is a wildcard, a separator or the start of options.`);
    if (/^\/(queue|topic)\/./.test(name)) throw misread('that is how STOMP writes an address. Give the plain name.');
    if (!wildcard) return name;
    if (/(^|\.)#\./.test(name)) throw misread('it can match any number of words only at the end of a name.');
    return name.replace(/(^|\.)#$/, '$1>');
  }
}
