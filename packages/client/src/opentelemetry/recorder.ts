import {
  type Attributes,
  type Context,
  context,
  type Exception,
  type MeterProvider,
  metrics,
  propagation,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  type TextMapPropagator,
  type Tracer,
  type TracerProvider,
  trace,
} from '@opentelemetry/api';
import { errorText, stackText } from '@rhea-jms/flow';
import { name as scope, version } from '../../../../package.json';
import type {
  ConnectionDiagnostic,
  DeadLetterDiagnostic,
  PrepareDiagnostic,
  ProcessDiagnostic,
  ReceiveDiagnostic,
  RetryDiagnostic,
  SendDiagnostic,
} from '../connection/diagnostics';
import {
  brokerAttributes,
  errorType,
  metricAttributes,
  type OperationName,
  routeAttributes,
  spanAttributes,
  spanName,
} from './attributes';
import { BoundedNames } from './bounded-names';
import { observeStats } from './gauges';
import { createMeters, type Meters } from './meters';
import { extract, inject, linksTo } from './trace-context';

/** Where `instrument` reports to. Each default is the one that the application has registered globally. */
export interface InstrumentationOptions {
  /** Gets the spans. */
  readonly tracerProvider?: TracerProvider | undefined;
  /** Gets the metrics. */
  readonly meterProvider?: MeterProvider | undefined;
  /** Writes a context to the properties of a message, and reads it back. */
  readonly propagator?: TextMapPropagator | undefined;
}

/** An event that is published at a start, and again at the end. */
type Lasting = SendDiagnostic | ProcessDiagnostic;

interface Operation {
  readonly span: Span;
  readonly attributes: Attributes;
  readonly beganAt: number;
}

/** Turns diagnostic events into spans and measurements. */
export class Recorder {
  readonly #tracerProvider: TracerProvider;
  readonly #propagator: TextMapPropagator;
  readonly #meterProvider: MeterProvider | undefined;
  readonly #metersByProvider = new WeakMap<MeterProvider, Meters>();
  readonly #names = new BoundedNames();
  readonly #open = new Map<Lasting, Operation>();
  /** For each meter provider, the function that stops its gauges. It is `undefined` once they have been stopped. */
  #gaugeStops: (() => void)[] | undefined = [];

  constructor({ tracerProvider = trace, meterProvider, propagator = propagation }: InstrumentationOptions) {
    this.#tracerProvider = tracerProvider;
    this.#meterProvider = meterProvider;
    this.#propagator = propagator;
    // Register the gauges now and not at the first event, since a paused pool has no events.
    this.#meters();
  }

  /** Whether every send and listener that it saw start has ended. */
  get idle(): boolean {
    return this.#open.size === 0;
  }

  /** Stores the caller's trace context in the message, since the relay that sends it later cannot know it. */
  prepared({ properties }: PrepareDiagnostic): void {
    if (linksTo(extract(this.#propagator, properties)).length === 0)
      inject(this.#propagator, context.active(), properties);
  }

  stopGauges(): void {
    for (const stop of this.#gaugeStops ?? []) stop();
    this.#gaugeStops = undefined;
  }

  sendStarted(event: SendDiagnostic): void {
    const parent = context.active();
    // If the application put a trace context on the message, keep it, and only link the span to it.
    const links = linksTo(extract(this.#propagator, event.properties));
    const kind = links.length === 0 ? SpanKind.PRODUCER : SpanKind.CLIENT;
    const attributes = spanAttributes('send', event, event);
    const { span } = this.#begin('send', event, { kind, links, attributes }, parent);
    if (links.length === 0) inject(this.#propagator, trace.setSpan(parent, span), event.properties);
  }

  sendEnded(event: SendDiagnostic): void {
    const ended = this.#end(event, 'error' in event);
    if (ended === undefined) return;
    const { sent, operationDuration } = this.#meters();
    sent.add(1, ended.attributes);
    operationDuration.record(ended.seconds, ended.attributes);
  }

  received(event: ReceiveDiagnostic): void {
    const links = linksTo(extract(this.#propagator, event.message.properties));
    const attributes = spanAttributes('receive', event, event.message);
    const { waitedMs = 0 } = event;
    const endTime = Date.now();
    const options = { kind: SpanKind.CLIENT, links, attributes, startTime: endTime - waitedMs };
    const label = this.#names.readFrom(event);
    this.#tracer().startSpan(spanName('receive', label), options).end(endTime);
    const { consumed, operationDuration } = this.#meters();
    const series = metricAttributes('receive', event, label);
    consumed.add(1, series);
    operationDuration.record(waitedMs / 1000, series);
  }

  processStarted(event: ProcessDiagnostic): void {
    const { message, batch, call } = event;
    const senders = (batch ?? [message]).map(({ properties }) => extract(this.#propagator, properties));
    // A span has only one parent, so the span of a batch links to its messages' traces instead.
    const single = senders.length === 1;
    const parent = single ? (senders[0] as Context) : ROOT_CONTEXT;
    const ids = single ? message : { messageId: undefined, correlationId: undefined };
    const options = {
      kind: SpanKind.CONSUMER,
      links: senders.flatMap(linksTo),
      attributes: spanAttributes('process', event, ids),
    };
    if (batch) options.attributes['messaging.batch.message_count'] = batch.length;
    const { span, attributes } = this.#begin('process', event, options, parent);
    event.call = () => context.with(trace.setSpan(parent, span), call);
    this.#meters().consumed.add(senders.length, attributes);
  }

  processEnded(event: ProcessDiagnostic): void {
    const ended = this.#end(event, event.failed === true);
    if (ended !== undefined) this.#meters().processDuration.record(ended.seconds, ended.attributes);
  }

  retried(event: RetryDiagnostic): void {
    this.#meters().retried.add(1, routeAttributes(event, this.#names.readFrom(event)));
  }

  deadLettered(event: DeadLetterDiagnostic): void {
    this.#meters().deadLettered.add(1, {
      ...routeAttributes(event, this.#names.readFrom(event)),
      'rhea_jms.dead_letter.reason': event.reason,
    });
  }

  connectionChanged({ event, broker, error }: ConnectionDiagnostic): void {
    const attributes = brokerAttributes(broker);
    attributes['rhea_jms.connection.event'] = event;
    if (error !== undefined) attributes['error.type'] = errorType(error);
    this.#meters().connectionEvents.add(1, attributes);
  }

  #begin(name: OperationName, event: Lasting, options: SpanOptions, parent: Context): Operation {
    const beganAt = performance.now();
    const label = name === 'send' ? this.#names.sentTo(event) : this.#names.readFrom(event);
    const span = this.#tracer().startSpan(spanName(name, label), options, parent);
    const operation = { span, attributes: metricAttributes(name, event, label), beganAt };
    this.#open.set(event, operation);
    return operation;
  }

  /** Gives nothing for an operation that started before the recorder was there. */
  #end(event: Lasting, failed: boolean): { seconds: number; attributes: Attributes } | undefined {
    const operation = this.#open.get(event);
    if (operation === undefined) return undefined;
    this.#open.delete(event);
    const { span, beganAt } = operation;
    let { attributes } = operation;
    if (failed) {
      const { error } = event;
      const type = errorType(error);
      attributes = { ...attributes, 'error.type': type };
      span.setAttribute('error.type', type);
      const message = errorText(error);
      span.setStatus({ code: SpanStatusCode.ERROR, message });
      if (error instanceof Error) span.recordException(exceptionOf(error));
      else if (typeof error === 'string') span.recordException(message as string);
    }
    const seconds = (performance.now() - beganAt) / 1000;
    span.end();
    return { seconds, attributes };
  }

  /**
   * Gets the tracer anew each time. One made before the SDK was registered stays idle if the SDK has its own copy of
   * the API.
   */
  #tracer(): Tracer {
    return this.#tracerProvider.getTracer(scope, version);
  }

  /** Checks the provider each time, because a meter that was made before the SDK was registered never records. */
  #meters(): Meters {
    const provider = this.#meterProvider ?? metrics.getMeterProvider();
    const known = this.#metersByProvider.get(provider);
    if (known !== undefined) return known;
    const meter = provider.getMeter(scope, version);
    const meters = createMeters(meter);
    this.#gaugeStops?.push(observeStats(meter, this.#names));
    this.#metersByProvider.set(provider, meters);
    return meters;
  }
}

function exceptionOf(error: Error & { code?: string }): Exception {
  return { name: error.name, code: error.code, message: errorText(error), stack: stackText(error) };
}
