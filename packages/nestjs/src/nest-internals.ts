/** What is used of Nest beyond its documented API. The tests run it on each major that is supported. */

import type { Type } from '@nestjs/common';
import { ContextIdFactory, ExternalContextCreator, ModuleRef, type ModulesContainer } from '@nestjs/core';
import { ConfigurationError, type ListenerContext, type Message } from 'rhea-jms';

type Module = NonNullable<ReturnType<ModulesContainer['get']>>;
type Wrapper = NonNullable<ReturnType<Module['providers']['get']>>;
type Method = (...args: unknown[]) => unknown;

export type Handler = (message: Message | readonly Message[], context: ListenerContext) => Promise<unknown>;

/** A provider or controller. */
export interface Component {
  readonly name: string;
  /** Of one that is made for each request, only a stand-in with the same prototype. */
  readonly instance: object;
  /** Calls the method through its guards, interceptors and pipes. */
  handlerOf(method: string): Handler;
}

/** Where Nest's own parameter decorators and `createParamDecorator` keep their metadata. */
const PARAMETERS = '__routeArguments__';
/** The parameter type of `@Body()`, and of `@Payload()` in @nestjs/microservices. */
const BODY = 3;

const parameters = {
  exchangeKeyForValue(type: number, key: unknown, [received]: [Message | Message[]]): unknown {
    if (type !== BODY) {
      throw new ConfigurationError(
        "A listener's parameters take @JmsBody(), @JmsMessage(), @JmsContext() or a decorator of createParamDecorator().",
      );
    }
    const bodyOf = ({ body }: Message) => (typeof key === 'string' ? Object(body)[key] : body);
    return Array.isArray(received) ? received.map(bodyOf) : bodyOf(received);
  },
};

/** An exception filter would turn a throw into a result, and the message would be acknowledged. */
const enhancers = { guards: true, interceptors: true, filters: false };

export function modulesOf(modules: ModulesContainer, type: Type): Module[] {
  return [...modules.values()].filter(({ metatype }) => metatype === type);
}

/**
 * Nest calls start-up hooks from the greatest distance to the least, and shutdown hooks in reverse. It has no hook for
 * "after all others", so a module that needs one is moved to an end. The order is fixed only after providers are made.
 */
export function placeModule(modules: ModulesContainer, type: Type, place: 'starts first' | 'starts last'): void {
  for (const module of modulesOf(modules, type))
    module.distance = place === 'starts first' ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
}

/** Each once, though an alias or a factory may provide it again. */
export function componentsOf(modules: ModulesContainer): Component[] {
  const wrappers = [...modules.values()].flatMap((module) =>
    [...module.providers.values(), ...module.controllers.values()].map((wrapper) => ({ module, wrapper })),
  );
  const components = new Map<object, Component>();
  for (const { module, wrapper } of wrappers) {
    const { instance } = wrapper;
    if (wrapper.isAlias || typeof instance !== 'object' || instance === null || components.has(instance)) continue;
    const handlerOf = (method: string) => handlerIn(module, wrapper, method);
    components.set(instance, { name: instance.constructor?.name, instance, handlerOf });
  }
  return [...components.values()];
}

function handlerIn(module: Module, wrapper: Wrapper, method: string): Handler {
  const moduleRef = module.getProviderByKey<ModuleRef>(ModuleRef).instance;
  // Nest 11 finds no module for a controller, and then leaves out its guards without a word.
  const creator: ExternalContextCreator = Object.create(moduleRef.get(ExternalContextCreator, { strict: false }));
  creator.getContextModuleKey = () => module.token;
  const enhanced = (instance: object, contextId?: { id: number }) => {
    const callback = (instance as Record<string, Method>)[method] as Method;
    return creator.create(instance, callback, method, PARAMETERS, parameters, contextId, wrapper.id, enhancers, 'rpc');
  };
  if (wrapper.isDependencyTreeStatic() && !wrapper.isTransient) return enhanced(wrapper.instance as object);
  return async (message, context) => {
    const contextId = ContextIdFactory.create();
    moduleRef.registerRequestByContextId(message, contextId);
    const instance = await moduleRef.resolve<object>(wrapper.token as Type, contextId, { strict: true });
    return enhanced(instance, contextId)(message, context);
  };
}
