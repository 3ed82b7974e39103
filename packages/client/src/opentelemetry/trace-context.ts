/** Carries a context in the properties of a message. */
import {
  type Context,
  isSpanContextValid,
  type Link,
  ROOT_CONTEXT,
  type TextMapGetter,
  type TextMapPropagator,
  trace,
} from '@opentelemetry/api';
import type { PropertyInput } from '../message/body';

type Properties = Readonly<Record<string, unknown>>;

/** Any peer may have written a property, and propagators expect text. */
const getter: TextMapGetter<Properties> = {
  keys: (properties) => Object.keys(properties),
  get(properties, name) {
    const value = properties[name];
    return typeof value === 'string' ? value : undefined;
  },
};

/** Starts from the root context. The active one is only that of the code which happened to open the socket. */
export function extract(propagator: TextMapPropagator, properties: Properties): Context {
  return propagator.extract(ROOT_CONTEXT, properties, getter);
}

/** Leaves alone what the application has set itself. */
export function inject(
  propagator: TextMapPropagator,
  context: Context,
  properties: Record<string, PropertyInput>,
): void {
  propagator.inject(context, properties, {
    set(_properties, name, value) {
      properties[name] ??= value;
      // A forwarded message must not keep the state of its old trace beside a new parent.
      if (name === 'traceparent') properties.tracestate ??= undefined;
    },
  });
}

export function linksTo(context: Context): Link[] {
  const spanContext = trace.getSpanContext(context);
  return spanContext && isSpanContextValid(spanContext) ? [{ context: spanContext }] : [];
}
