import type { DelayLadder, Route } from '../brokers/dialect';
import type { Runtime } from '../connection/runtime';
import { type Destination, describeDestination } from '../message/destination';
import type { LinkTarget } from './send-queue';

/** Each message names its own destination. */
export const relayTarget: LinkTarget = async () => ({ label: 'an anonymous producer', node: {} });

/** `route` is for a part of the destination, such as one partition. */
export function destinationTarget(runtime: Runtime, destination: Destination, route?: Route): LinkTarget {
  return async (dialect) => {
    runtime.temporaries.checkNotDeleted(destination);
    const { address, capabilities } = route ?? dialect.routeTo(destination);
    await dialect.declare(destination);
    runtime.declarations.remember(destination);
    return { label: describeDestination(destination), node: { address, capabilities } };
  };
}

/** A target that enters the delay ladder, for messages that are finally delivered to `direct`. */
export function delayedTarget(direct: LinkTarget, ladder: DelayLadder, route: Route): LinkTarget {
  const address = ladder.entranceFor(route);
  return async (dialect) => {
    const { label } = await direct(dialect);
    await dialect.delayLadder?.prepare({ route, delayMs: 1, priority: 0 });
    return { label: `delayed messages for ${label}`, node: { address } };
  };
}
