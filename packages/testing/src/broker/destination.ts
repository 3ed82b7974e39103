import { Refusal } from '../wire/refusal';
import type { StoredMessage } from './stored-message';

/** A link that must close when its node is deleted. */
export interface Dependent {
  close(refusal: Refusal): void;
}

/** Anything that a link can attach to. */
export class Node {
  readonly dependents = new Set<Dependent>();
  deleted = false;

  constructor(readonly name: string) {}

  delete(): void {
    this.deleted = true;
    const refusal = new Refusal('amqp:resource-deleted', `${JSON.stringify(this.name)} has been deleted.`);
    for (const dependent of this.dependents) dependent.close(refusal);
  }
}

/** A queue or a topic. */
export abstract class Destination extends Node {
  constructor(
    name: string,
    /** The connection that a temporary destination belongs to. */
    readonly owner?: object,
  ) {
    super(name);
  }

  abstract put(message: StoredMessage): void;
}
