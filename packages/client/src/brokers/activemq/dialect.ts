import { Code } from '../../codec/format-codes';
import { MessageParts } from '../../codec/message-parts';
import { type Payload, SplitPayload } from '../../codec/payload';
import { type Destination, describeDestination } from '../../message/destination';
import { InvalidDestinationError, JmsError } from '../../message/errors';
import type { DialectContext, Resumption, SourcePlan, SourceRequest, Timing } from '../dialect';
import { GenericDialect } from '../generic/dialect';
import { activeMqConventions } from './conventions';
import { ActiveMqScheduler } from './scheduler';

export class ActiveMqDialect extends GenericDialect {
  override readonly conventions = activeMqConventions;
  /** It does not read the address of a message that holds a type that JMS lacks, such as a timestamp. */
  override readonly relaysAnonymously = false;
  readonly #scheduler: ActiveMqScheduler;

  constructor(context: DialectContext) {
    super(context, 'ActiveMQ Classic');
    this.#scheduler = new ActiveMqScheduler(context.prober);
  }

  checkTimes(delayed: boolean): Promise<unknown> | undefined {
    return delayed ? this.#scheduler.check() : undefined;
  }

  override delayRefusalIn(): JmsError | undefined {
    const { finding } = this.#scheduler;
    if (finding instanceof JmsError) return finding;
    if (finding === 'on') return undefined;
    return this.unsupported(
      'delivery delay',
      "Its scheduler is off. Set schedulerSupport in the broker's configuration.",
    );
  }

  /** It reads none of the headers of a message that holds a type that JMS lacks. */
  delayRefusalFor(message: Payload): JmsError | undefined {
    const { annotations, properties } = new MessageParts(message instanceof SplitPayload ? message.head : message);
    const [name] =
      [...annotations, ...properties].find(([, [code]]) => code === Code.Timestamp || code === Code.Uuid) ?? [];
    if (name === undefined) return undefined;
    const wayOut = `Send ${JSON.stringify(name.slice(0, 100))} as a number or a string.`;
    return this.unsupported('a delay of a message with a Date or UUID as a property or annotation', wayOut);
  }

  /** Its scheduler begins a message's lifetime anew when the delay is over. */
  withOwnTimes(message: Payload, timing: Timing): Payload {
    return timing.delayMs > 0 ? this.withRelativeTimes(message, timing, timing.delayMs) : message;
  }

  override async planSource(request: SourceRequest, resumption: Resumption | undefined): Promise<SourcePlan> {
    const { destination, subscription } = request;
    if (!subscription?.shared) {
      const plan = await super.planSource(request, resumption);
      return plan.mayHaveCompetitors ? { ...plan, requeuesInOrderOfReturn: 'unmarked' } : plan;
    }
    // Asked on the link, it would make or replace an unshared durable subscription before it said no.
    const virtual = destination.name.replace(/^(VirtualTopic\.)?/, 'VirtualTopic.');
    const reader = `Consumer.${subscription.name.replaceAll('.', '_')}.${virtual}`;
    throw this.unsupported(
      'shared subscriptions',
      `Use a virtual topic: send to topic(${JSON.stringify(virtual)}), and read queue(${JSON.stringify(reader)}).`,
    );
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
