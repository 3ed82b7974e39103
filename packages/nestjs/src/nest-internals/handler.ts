/** Calls a method through its guards, interceptors and pipes, by what Nest does not document. */

import type { Type } from '@nestjs/common';
import { ApplicationConfig, ContextIdFactory, ExternalContextCreator } from '@nestjs/core';
import { ConfigurationError, type ListenerContext, type Message } from 'rhea-jms';
import { checkBodyPipes, EachBody } from '../batch-bodies';
import { failureOf, type Origin } from '../failures';
import { type Component, isSingleton, refOf, type Wrapper } from './container';

type Method = (...args: unknown[]) => unknown;
type ContextId = { readonly id: number };
type Kind = 'guards' | 'interceptors' | 'pipes';

export type Handler = (message: Message | readonly Message[], context: ListenerContext) => Promise<unknown>;

/** All global enhancers of a kind, or those of a class. */
export type Skipped = readonly (Kind | Type)[];

/** The private members of an `ExternalContextCreator` that are replaced, on an object of our own. */
type Creator = Pick<ExternalContextCreator, 'create' | 'getContextModuleKey' | 'getParamValue'> &
  Record<`${Kind}ContextCreator`, { getGlobalMetadata(...args: unknown[]): object[] }> & {
    interceptorsConsumer: { intercept: Method };
  };

interface Injector {
  loadEnhancersPerContext(of: Pick<Wrapper, 'getEnhancersMetadata'>, id: ContextId, inquirer: Wrapper): Promise<void>;
}

const KINDS = ['guards', 'interceptors', 'pipes'] as const;
/** Where Nest's own parameter decorators and `createParamDecorator` keep their metadata. */
const PARAMETERS = '__routeArguments__';
/** The parameter type of `@Body()`, and of `@Payload()` in @nestjs/microservices. */
const BODY = 3;
/** The argument of `InterceptorsConsumer.intercept` that runs the pipes and the method. */
const NEXT = 4;

const parameters = {
  exchangeKeyForValue(type: number, key: unknown, [received]: [Message | Message[]]): unknown {
    if (type !== BODY) throw new ConfigurationError(UNKNOWN_PARAMETER);
    const bodyOf = ({ body }: Message) => (typeof key === 'string' ? Object(body)[key] : body);
    return Array.isArray(received) ? received.map(bodyOf) : bodyOf(received);
  },
};

const UNKNOWN_PARAMETER =
  "A listener's parameters take @JmsBody(), @JmsMessage(), @JmsContext() or a decorator of createParamDecorator().";

/** An exception filter would turn a throw into a result, and the message would be acknowledged. */
const enhancers = { guards: true, interceptors: true, filters: false };

export function handlerOf(
  component: Component,
  method: string,
  label: string,
  skipped: Skipped,
  isBatch: boolean,
): Handler {
  const { module, wrapper } = component;
  const moduleRef = refOf(module);
  const config = module.getProviderByKey<ApplicationConfig>(ApplicationConfig).instance;
  const applies = (kind: Kind, enhancer: unknown) =>
    !skipped.some((each) => (typeof each === 'string' ? each === kind : enhancer instanceof each));
  const scopedOf = (kind: Kind, all: Wrapper[]) =>
    all.filter(({ metatype }) => applies(kind, Object.create(metatype?.prototype ?? null)));
  // Nest makes these only for controllers.
  const scopedGates = [
    ...scopedOf('guards', config.getGlobalRequestGuards()),
    ...scopedOf('interceptors', config.getGlobalRequestInterceptors()),
  ];
  const scopedPipes = scopedOf('pipes', config.getGlobalRequestPipes());
  const scoped = [...scopedGates, ...scopedPipes, ...ownEnhancers(component, method)];
  const sharedPipes = [
    ...config.getGlobalPipes().filter((each) => applies('pipes', each)),
    ...scopedPipes.map(({ metatype }) => metatype),
    ...declaredEnhancers(component, method, 'pipes'),
  ];
  for (const { type, pipes } of parametersOf(component, method))
    if (type === BODY) checkBodyPipes([...sharedPipes, ...pipes], isBatch);
  const hasGlobalGates =
    scopedGates.length > 0 ||
    config.getGlobalGuards().some((each) => applies('guards', each)) ||
    config.getGlobalInterceptors().some((each) => applies('interceptors', each));

  const origins = new WeakMap<object, Origin>();
  const noting = (origin: Origin) => (error: unknown) => {
    if (error === Object(error) && !origins.has(error as object)) origins.set(error as object, origin);
    throw error;
  };
  const original = moduleRef.get<Creator>(ExternalContextCreator, { strict: false });
  const creator: Creator = Object.create(original);
  // Some releases find no module for a controller, and then leave out its guards without a word.
  creator.getContextModuleKey = () => module.token;
  const throughPipes: Creator['getParamValue'] = async (value, metadata, pipes) => {
    const each = pipes.find((pipe) => pipe instanceof EachBody);
    if (!each) return original.getParamValue(value, metadata, pipes);
    const bodies = [];
    for (const body of value as unknown[])
      bodies.push(await original.getParamValue(body, { ...metadata, metatype: each.type }, pipes));
    return bodies;
  };
  creator.getParamValue = (...args) => throughPipes(...args).catch(noting('pipe'));
  creator.interceptorsConsumer = {
    intercept: (...args) =>
      original.interceptorsConsumer.intercept(
        ...args.with(NEXT, () => (args[NEXT] as () => Promise<unknown>)().catch(noting('method'))),
      ),
  };
  for (const kind of KINDS) {
    const all = original[`${kind}ContextCreator`];
    const getGlobalMetadata = (...args: unknown[]) =>
      all.getGlobalMetadata(...args).filter((each) => applies(kind, each));
    creator[`${kind}ContextCreator`] = Object.assign(Object.create(all), { getGlobalMetadata });
  }

  const enhanced = (instance: object, contextId?: ContextId) => {
    const callback = (instance as Record<string, Method>)[method] as Method;
    return creator.create(instance, callback, method, PARAMETERS, parameters, contextId, wrapper.id, enhancers, 'rpc');
  };
  const inNewContext: Handler = async (message, context) => {
    const contextId = ContextIdFactory.create();
    moduleRef.registerRequestByContextId(message, contextId);
    const instance = isSingleton(wrapper)
      ? (wrapper.instance as object)
      : await moduleRef.resolve<object>(wrapper.token as Type, contextId, { strict: true });
    const { injector } = moduleRef as unknown as { injector: Injector };
    await injector.loadEnhancersPerContext({ getEnhancersMetadata: () => scoped }, contextId, wrapper);
    return enhanced(instance, contextId)(message, context);
  };
  const call = isSingleton(wrapper) && scoped.length === 0 ? enhanced(wrapper.instance as object) : inNewContext;
  return (input, context) =>
    call(input, context).catch((error: unknown) => {
      const isGlobal = hasGlobalGates && error === Object(error);
      throw failureOf(error, origins.get(error as object) ?? (isGlobal ? 'global' : 'enhancer'), label, input);
    });
}

/**
 * Gives those of the method's enhancers that are made for each message. Nest makes none for a value or a factory, and
 * would run the method without them.
 */
function ownEnhancers(component: Component, method: string): Wrapper[] {
  const decorated = parametersOf(component, method);
  if (decorated.some(({ type }) => type !== undefined && type !== BODY))
    throw new ConfigurationError(UNKNOWN_PARAMETER);
  const named = [
    ...KINDS.flatMap((kind) => declaredEnhancers(component, method, kind)),
    ...decorated.flatMap(({ pipes }) => pipes),
  ];
  return named
    .filter((enhancer) => typeof enhancer === 'function')
    .map((enhancer) => {
      const found = component.module.injectables.get(enhancer);
      if (found) return found;
      throw new ConfigurationError(
        `Nest does not make ${enhancer.name} for a provider of this kind. List the listener's class itself in "providers", or give an instance of ${enhancer.name}.`,
      );
    })
    .filter((found) => !isSingleton(found));
}

/** Those of the class and of the method, as classes or instances. */
function declaredEnhancers({ prototype }: Component, method: string, kind: Kind): unknown[] {
  const { constructor: type, [method]: callback } = prototype as Record<string, object>;
  return [type, callback].flatMap((target) => Reflect.getMetadata(`__${kind}__`, target as object) ?? []);
}

/** The decorated ones. One of `createParamDecorator` has no type. */
function parametersOf({ prototype }: Component, method: string) {
  const found = Reflect.getMetadata(PARAMETERS, (prototype as object).constructor, method) ?? {};
  return Object.entries<{ pipes?: unknown[] }>(found).map(([key, { pipes = [] }]) => {
    return { type: /^\d+:\d+$/.test(key) ? Number.parseInt(key, 10) : undefined, pipes };
  });
}
