import { createRequire } from 'node:module';
import type { Connection, Link, Session } from '../rhea-shapes';
import { linkOf, memberAt } from './members';

type Method = (this: unknown, ...parameters: unknown[]) => unknown;

interface Replacement {
  readonly name: string;
  readonly method: Method;
  readonly before: PropertyDescriptor | undefined;
}

/** A container, connection or session of rhea. The rhea module is a container. */
export type RheaParent = { readonly kind: 'container' | 'connection' | 'session'; readonly object: object };

const MARKS = { container: 'create_connection', connection: 'create_session', session: 'create_receiver' } as const;

/** What the rhea-promise module has loaded, which includes its own copy of rhea. Nothing for any other value. */
function modulesLoadedBy(target: unknown): unknown[] {
  if (typeof memberAt(target, 'AwaitableSender') !== 'function') return [];
  const exported = memberAt(target, 'default') ?? target;
  const entry = Object.values(createRequire(process.execPath).cache).find((loaded) => loaded?.exports === exported);
  return entry?.children.map(({ exports }) => exports) ?? [];
}

/** The rhea object behind the module, a container, a connection or a session of either library. */
export function rheaParentOf(target: unknown): RheaParent | undefined {
  const wrapped = ['default', '_session', '_connection', '_container'].map((name) => memberAt(target, name));
  for (const object of [...wrapped, ...modulesLoadedBy(target), target] as object[]) {
    // rhea-promise re-exports some of rhea's functions, and is no container.
    if (typeof memberAt(object, 'dispatch') !== 'function') continue;
    const [kind] = Object.entries(MARKS).find(([, mark]) => typeof memberAt(object, mark) === 'function') ?? [];
    if (kind) return { kind: kind as RheaParent['kind'], object };
  }
  return undefined;
}

/** Reports each receiver under a parent: those that exist, and new ones before their attach is written. */
export class ReceiverWatch {
  readonly #found: (link: Link) => void;
  readonly #replacements = new WeakMap<object, Replacement[]>();
  // Libraries make sessions and connections without end, so the watch must not keep them alive.
  readonly #watched = new Set<WeakRef<object>>();
  readonly #collected = new FinalizationRegistry<WeakRef<object>>((reference) => this.#watched.delete(reference));
  #active = true;

  constructor({ kind, object }: RheaParent, found: (link: Link) => void) {
    this.#found = found;
    if (kind === 'container') this.#watchContainer(object);
    else if (kind === 'connection') this.#watchConnection(object as Connection);
    else this.#watchSession(object as Session);
  }

  /** Puts the methods back. One that others have wrapped since stays in their chain, and does nothing. */
  end(): void {
    this.#active = false;
    for (const reference of this.#watched) {
      const object = reference.deref() ?? {};
      for (const { name, method, before } of this.#replacements.get(object) ?? []) {
        if (memberAt(object, name) !== method) continue;
        if (before) Object.defineProperty(object, name, before);
        else Reflect.deleteProperty(object, name);
      }
    }
    this.#watched.clear();
  }

  #watchContainer(container: object): void {
    if (!this.#claim(container)) return;
    this.#onResult(container, ['create_container'], (made) => this.#watchContainer(made as object));
    this.#onResult(container, ['connect', 'create_connection'], (made) => this.#watchConnection(made as Connection));
    // A container has no list of its connections, so an older one is known only by an event that it passes up.
    this.#replace(container, 'dispatch', (call, [, context]) => {
      const connection = memberAt(context, 'connection') as Connection | undefined;
      if (connection && !connection.is_server) this.#watchConnection(connection);
      return call();
    });
  }

  #watchConnection(connection: Connection): void {
    if (!this.#claim(connection)) return;
    this.#onResult(connection, ['create_session'], (made) => this.#watchSession(made as Session));
    for (const session of Object.values(connection.local_channel_map)) this.#watchSession(session);
  }

  #watchSession(session: Session): void {
    if (!this.#claim(session)) return;
    this.#onResult(session, ['attach_receiver', 'open_receiver'], (made) => this.#found(made as Link));
    session.each_link((link) => linkOf(link) && this.#found(link));
  }

  #claim(object: object): boolean {
    if (this.#replacements.has(object)) return false;
    const reference = new WeakRef(object);
    this.#replacements.set(object, []);
    this.#watched.add(reference);
    this.#collected.register(object, reference);
    return true;
  }

  #onResult(object: object, names: string[], use: (result: unknown) => void): void {
    for (const name of names) {
      this.#replace(object, name, (call) => {
        const result = call();
        use(result);
        return result;
      });
    }
  }

  #replace(object: object, name: string, around: (call: () => unknown, parameters: unknown[]) => unknown): void {
    const original = memberAt(object, name) as Method;
    const isActive = () => this.#active;
    // rhea-promise calls the module's functions with no `this`, and rhea then makes a connection with no container.
    const method: Method = function (...parameters) {
      const call = () => original.apply(this, parameters);
      return isActive() ? around(call, parameters) : call();
    };
    this.#replacements.get(object)?.push({ name, method, before: Object.getOwnPropertyDescriptor(object, name) });
    Object.defineProperty(object, name, { value: method, configurable: true, writable: true });
  }
}
