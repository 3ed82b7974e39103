/** Nest's modules and providers, beyond its documented API. The tests run it on each major that is supported. */

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FactoryProvider, InjectionToken, Type } from '@nestjs/common';
import { type LazyModuleLoader, ModuleRef, type ModulesContainer } from '@nestjs/core';

export type Module = NonNullable<ReturnType<ModulesContainer['get']>>;
export type Wrapper = NonNullable<ReturnType<Module['providers']['get']>>;

/** Something that Nest makes and that may have listeners: a provider, controller, enhancer or middleware. */
export interface Component {
  readonly module: Module;
  readonly wrapper: Wrapper;
  /** Absent for a factory that is called for each request, and whose token is no class. */
  readonly prototype: object | undefined;
}

export function modulesOf(modules: ModulesContainer, type: Type): Module[] {
  return [...modules.values()].filter(({ metatype }) => metatype === type);
}

/** Nest makes a global module an import of all others, unless it is loaded lazily. The root is among the first two. */
export function isLazy(modules: ModulesContainer, module: Module): boolean {
  return ![...modules.values()].slice(0, 2).some((first) => first === module || first.imports.has(module));
}

/**
 * Nest calls start-up hooks from the greatest distance to the least, and shutdown hooks in reverse. It has no hook for
 * "after all others", so a module that needs one is moved to an end. The order is fixed only after providers are made.
 */
export function placeModule(modules: ModulesContainer, type: Type, place: 'starts first' | 'starts last'): void {
  for (const module of modulesOf(modules, type))
    module.distance = place === 'starts first' ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
}

export function refOf(module: Module): ModuleRef {
  return module.getProviderByKey<ModuleRef>(ModuleRef).instance;
}

export function isSingleton(wrapper: Wrapper): boolean {
  return wrapper.isDependencyTreeStatic() && !wrapper.isTransient;
}

/** Each once, though an alias or a factory may provide it again, and a provider may also serve as a guard. */
export function componentsOf(modules: Iterable<Module>): Component[] {
  const within = (collectionsOf: (module: Module) => Map<unknown, Wrapper>[]) =>
    [...modules].flatMap((module) =>
      collectionsOf(module)
        .flatMap((collection) => [...collection.values()])
        .filter((wrapper) => !wrapper.isAlias)
        .map((wrapper) => ({ module, wrapper, prototype: prototypeOf(wrapper) })),
    );
  const provided = within((module) => [module.providers, module.controllers]);
  const prototypes = new Set(provided.map(({ prototype }) => prototype));
  const serving = within((module) => [module.injectables, module.middlewares]).filter(
    ({ prototype }) => !prototypes.has(prototype) && prototypes.add(prototype),
  );
  const all = [...provided, ...serving];
  const owners = new Map<unknown, Wrapper>();
  for (const { wrapper } of all.filter((each) => isSingleton(each.wrapper))) {
    // The module that has made an instance has its guards too.
    if (!owners.has(wrapper.instance) || !wrapper.isNotMetatype) owners.set(wrapper.instance, wrapper);
  }
  return all.filter(({ wrapper }) => !isSingleton(wrapper) || owners.get(wrapper.instance) === wrapper);
}

function prototypeOf(wrapper: Wrapper): object | undefined {
  if (!isSingleton(wrapper)) return ((wrapper.isNotMetatype ? wrapper.token : wrapper.metatype) as Type).prototype;
  try {
    return Object.getPrototypeOf(wrapper.instance ?? {}) ?? Object.prototype;
  } catch {
    // A proxy for something that exists only during a request, as nestjs-cls provides.
    return Object.prototype;
  }
}

/** Finds a provider as the module's own constructors would, or else in any module. */
export function dependencyIn(module: Module, wanted: NonNullable<FactoryProvider['inject']>[number]): unknown {
  const { token, optional } = typeof wanted === 'object' ? wanted : { token: wanted, optional: false };
  const exporter = [...module.imports].find((each) => each.exports.has(token) && each.hasProvider(token));
  const host = module.hasProvider(token) ? module : exporter;
  try {
    const ref = refOf(host ?? module);
    const options = { strict: host !== undefined };
    return host?.getProviderByKey(token).isTransient
      ? ref.resolve(token as Type, undefined, options)
      : ref.get(token as InjectionToken, options);
  } catch (error) {
    if (optional && host === undefined) return undefined;
    throw error;
  }
}

/** Nest calls no hook of a module that it loads lazily. The load rejects if `loaded` does. */
export function afterLazyLoads(
  loader: LazyModuleLoader,
  loaded: (module: Module) => Promise<void>,
  modules: ModulesContainer,
): void {
  const load = loader.load.bind(loader);
  loader.load = async (...args) => {
    const ref = await load(...args);
    const module = [...modules.values()].find((each) => refOf(each) === ref);
    if (module) await loaded(module);
    return ref;
  };
}

/** The module, and all that it imports. */
export function treeOf(module: Module): Set<Module> {
  const tree = new Set([module]);
  for (const { imports } of tree) for (const imported of imports) tree.add(imported);
  return tree;
}

/** Says whether Nest has failed to make some provider or controller, of which it tells no hook. */
export async function creationFails(modules: readonly Module[]): Promise<boolean> {
  const seen = new Set<Wrapper>();
  for (;;) {
    // A module's controllers are begun only after its providers are done.
    await nextTurn();
    const begun = modules
      .flatMap(({ providers, injectables, controllers }) => [providers, injectables, controllers])
      .flatMap((collection) => [...collection.values()] as Wrapper[])
      .filter((wrapper) => wrapper.settlementSignal && !seen.has(wrapper));
    if (begun.length === 0) return false;
    for (const wrapper of begun) seen.add(wrapper);
    const outcomes = begun.map(async (wrapper) => {
      const error = await wrapper.settlementSignal?.asPromise();
      if (error) throw error;
    });
    if (
      await Promise.all(outcomes).then(
        () => false,
        () => true,
      )
    )
      return true;
  }
}
