import { BoundedMap } from '@rhea-jms/flow';
import type { Epoch } from '../failover/dialer';
import { type Destination, describeDestination } from '../message/destination';
import { SecurityError } from '../message/errors';

const MAX_REMEMBERED = 1000;

/**
 * On some brokers, a forbidden message on an anonymous link ends the whole session. So the permission is checked first,
 * by attaching a link on another session. Otherwise the session's consumers would lose an attempt, and its other sends
 * would be repeated.
 */
export class SendPermissions {
  /**
   * An entry becomes `undefined` once its check has passed. A refusal is not kept, since the permission may be granted
   * later.
   */
  readonly #known = new WeakMap<Epoch, Map<string, Promise<void> | undefined>>();

  /** Checks the permission if needed. Returns a promise only if the caller must wait. */
  ensure(epoch: Epoch, destination: Destination, linkName: () => string): Promise<void> | undefined {
    const permission = epoch.dialect.permissionToSendTo?.(destination);
    if (permission === undefined) return undefined;
    const known = this.#known.get(epoch) ?? new BoundedMap<string, Promise<void> | undefined>(MAX_REMEMBERED);
    if (known.has(permission)) return known.get(permission);
    this.#known.set(epoch, known);
    const { address, capabilities } = epoch.dialect.routeTo(destination);
    const spec = { name: linkName(), label: describeDestination(destination), node: { address, capabilities } };
    const asking = epoch.amqp.trials.refusalOf(spec, false).then((refusal) => {
      known.set(permission, undefined);
      if (!(refusal instanceof SecurityError)) return;
      known.delete(permission);
      const { message, condition } = refusal;
      throw new SecurityError(`The user may not send to ${spec.label}. ${message}`, { condition });
    });
    known.set(permission, asking);
    return asking;
  }
}
