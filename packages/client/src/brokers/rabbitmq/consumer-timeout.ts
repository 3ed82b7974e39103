/** From RabbitMQ 4.3, a quorum queue takes back a message that a consumer has had for too long since its delivery. */
import type { SourceRequest } from '../dialect';

const DEFAULT_MS = 30 * 60_000;
const MAX_UINT = 2 ** 32 - 1;

/**
 * The timeout that a reader must ask for, so that each delivery has room for one back-off and one whole attempt. It
 * overrides every setting on the broker, so it is absent unless it is needed. With neither a declared timeout nor a
 * listener's limit, any number could be shorter than a policy's, which cannot be seen.
 */
export function consumerTimeoutFor({ holding }: SourceRequest, argument: unknown): number | undefined {
  const declaredMs = Number((argument as { value?: unknown } | undefined)?.value ?? argument) || undefined;
  const attemptMs = holding?.listenerMs ?? declaredMs;
  if (holding === undefined || attemptMs === undefined) return undefined;
  const neededMs = Math.ceil(attemptMs + holding.backOffMs);
  return neededMs > (declaredMs ?? DEFAULT_MS) ? Math.min(neededMs, MAX_UINT) : undefined;
}
