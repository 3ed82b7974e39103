import { createHash } from 'node:crypto';
import type { Dialect } from '../brokers/dialect';
import { SecurityError } from '../message/errors';

/** A stored format. A name that a broker might misread or find too long is replaced by its hash. */
export function pauseMarkerOf(pool: string): string {
  return `rhea-jms.paused.${/^[\w.-]{1,200}$/.test(pool) ? pool : createHash('sha256').update(pool).digest('hex')}`;
}

export function isPauseStored({ markers }: Dialect, pool: string): Promise<boolean> {
  return markers.isSet(pauseMarkerOf(pool)).catch(namingPermissions('read', markers.permissions.read, pool));
}

export function storePause({ markers }: Dialect, pool: string, paused: boolean): Promise<void> {
  const stored = paused ? markers.set(pauseMarkerOf(pool)) : markers.clear(pauseMarkerOf(pool));
  return stored.catch(namingPermissions(paused ? 'stored' : 'removed', markers.permissions.write, pool));
}

function namingPermissions(done: string, permissions: string, pool: string): (cause: unknown) => never {
  return (cause) => {
    if (!(cause instanceof SecurityError)) throw cause;
    throw new SecurityError(
      `The pause of the pool ${JSON.stringify(pool)} cannot be ${done}. This user needs ${permissions} for the queue ${JSON.stringify(pauseMarkerOf(pool))}.`,
      { cause },
    );
  };
}
