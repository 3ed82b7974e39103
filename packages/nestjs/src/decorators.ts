import { Body, createParamDecorator, type PipeTransform, type Type } from '@nestjs/common';
import { callable, type Rules } from '@rhea-jms/flow';
import { ConfigurationError, type Destination } from 'rhea-jms';
import { EachBody } from './batch-bodies';
import type { JmsListenerDecorator, JmsListenerFactory, JmsListenerOptions } from './listener-types';
import { checkArguments, checkOptions, list } from './options';

const LISTENERS = Symbol.for('rhea-jms.nestjs.listeners');

const factoryRules: Rules<JmsListenerFactory> = { inject: list, useFactory: callable };

/** The names of the classes that have listeners, to recognise one in a factory that cannot be called. */
export const listenerClassNames = new Set<string>();

/**
 * Makes a method of a provider or controller the listener of a pool. It is called with `(message, context)` unless its
 * parameters have decorators. A throw is a failure. What it returns is the reply, if the message asks for one.
 */
export function JmsListener<Body>(
  destination: Destination<Body, unknown>,
  options: JmsListenerOptions<Body> & { readonly when: NonNullable<JmsListenerOptions<Body>['when']> },
): JmsListenerDecorator<Body, true>;
/** The same for a method that takes every message. */
export function JmsListener<Body>(
  destination: Destination<Body, unknown>,
  options?: JmsListenerOptions<Body>,
): JmsListenerDecorator<Body>;
/** The same with a destination and options that come from other providers. They are added to `options`. */
export function JmsListener<Body>(
  factory: JmsListenerFactory<Body>,
  options?: JmsListenerOptions<Body>,
): JmsListenerDecorator<Body, true>;
export function JmsListener(
  source: Destination | JmsListenerFactory,
  options: JmsListenerOptions = {},
): MethodDecorator {
  checkArguments('@JmsListener()', arguments, 2);
  const declaration = declarationOf(source, options);
  return (target, method, descriptor) => {
    if (typeof descriptor?.value !== 'function' || typeof target === 'function' || typeof method !== 'string')
      throw new ConfigurationError('@JmsListener() belongs on a named method that is not static.');
    listenerClassNames.add(target.constructor.name);
    // On the class and not the function, which a later decorator may replace.
    const others = Reflect.getOwnMetadata(LISTENERS, target, method) ?? [];
    Reflect.defineMetadata(LISTENERS, [...others, declaration], target, method);
  };
}

function declarationOf(source: Destination | JmsListenerFactory, options: JmsListenerOptions): JmsListenerFactory {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new ConfigurationError('The options of @JmsListener() must be an object.');
  if (!isFactory(source)) return { useFactory: () => ({ ...options, destination: source }) };
  checkOptions('@JmsListener()', source, factoryRules);
  if (source.useFactory === undefined)
    throw new ConfigurationError('@JmsListener() needs a destination, or "useFactory".');
  return { ...source, useFactory: async (...injected) => ({ ...options, ...(await source.useFactory(...injected)) }) };
}

function isFactory(source: Destination | JmsListenerFactory): source is JmsListenerFactory {
  return typeof source === 'object' && source !== null && !('kind' in source);
}

export function declarationsOn(prototype: object, method: string): readonly JmsListenerFactory[] {
  return Reflect.getMetadata(LISTENERS, prototype, method) ?? [];
}

/** Gives a listener's parameter the message's body, through these pipes and those of its scope, like `@Body()`. */
export function JmsBody(...pipes: (PipeTransform | Type<PipeTransform>)[]): ParameterDecorator;
/** Gives it the bodies of a batch. Each goes through the pipes by itself, as a parameter of the class `each` would. */
export function JmsBody(
  options: { readonly each: Type },
  ...pipes: (PipeTransform | Type<PipeTransform>)[]
): ParameterDecorator;
export function JmsBody(
  ...given: (PipeTransform | Type<PipeTransform> | { readonly each: Type })[]
): ParameterDecorator {
  const pipes = given.map((item, index) => {
    if (typeof item === 'function' || typeof Object(item).transform === 'function') return item as PipeTransform;
    const { each } = Object(item);
    if (index === 0 && typeof item === 'object') checkOptions('@JmsBody()', item, { each: callable });
    if (index > 0 || each === undefined)
      throw new ConfigurationError('@JmsBody() takes only pipes, or their classes. For a batch, { each } comes first.');
    return new EachBody(each);
  });
  return Body(...pipes);
}

const argument = createParamDecorator((index: number, context) => context.getArgByIndex(index));

/** Gives a listener's parameter the `Message`. */
export function JmsMessage(): ParameterDecorator {
  checkArguments('@JmsMessage()', arguments, 0);
  return argument(0);
}

/** Gives a listener's parameter the `ListenerContext`, with its `session` and `signal`. */
export function JmsContext(): ParameterDecorator {
  checkArguments('@JmsContext()', arguments, 0);
  return argument(1);
}
