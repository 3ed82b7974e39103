import createDebug from 'debug';
import { passwordOf } from '../amqp/login';
import { type TokenTimes, tokenTimesOf } from '../amqp/token';
import { withDeadline } from '../async/deadline';
import { type JmsError, SecurityError } from '../message/errors';
import type { Epoch } from './dialer';

const log = createDebug('rhea-jms:failover');
const SHORTEST_WAIT_MS = 250;
/** The wait between renewals when the token has expired by our clock but still works, because our clock is ahead. */
const OVERDUE_WAIT_MS = 5000;
const LONGEST_WAIT_MS = 2 ** 31 - 1;

/**
 * Gives the broker a new token before it closes the connection for the old one's expiry, which would count a failed
 * attempt for every message that the connection holds.
 *
 * It asks the password function each time half of what is left of the token's life has passed. So a function that
 * fails, or gives the old token from a cache, is asked again, and more often as the end comes near.
 */
export function keepTokenFresh({ amqp, dialect }: Epoch, timeoutMs: number, report: (error: JmsError) => void): void {
  const renewToken = dialect.renewToken?.bind(dialect);
  if (amqp.token === undefined || renewToken === undefined) return;
  let { expiresAt } = amqp.token;
  let endsAt = localEndOf(amqp.token);
  let timer: NodeJS.Timeout | undefined;

  const schedule = () => {
    clearTimeout(timer);
    if (amqp.error) return;
    const leftMs = endsAt - Date.now();
    const waitMs = leftMs <= 0 ? OVERDUE_WAIT_MS : Math.min(Math.max(leftMs / 2, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
    timer = setTimeout(() => {
      // Schedule the next renewal first, since this call of the password function may never resolve.
      schedule();
      renew().catch((cause: JmsError) => {
        const message = `The token could not be renewed, and the broker will close the connection when it expires. ${cause.message}`;
        if (!amqp.error) report(new SecurityError(message, { cause, retryable: true }));
      });
    }, waitMs).unref();
  };

  const renew = async () => {
    const token = await withDeadline(
      passwordOf(amqp.endpoint),
      timeoutMs,
      () => 'The password function did not answer',
    );
    const times = tokenTimesOf(token);
    // RabbitMQ would close the connection at once.
    if (token === undefined || times === undefined)
      throw new SecurityError('The password function gave no JSON Web Token with an expiry.');
    if (times.expiresAt <= expiresAt || amqp.error) return;
    await renewToken(token);
    log('renewed the token for %s', amqp.address);
    expiresAt = times.expiresAt;
    endsAt = localEndOf(times);
    schedule();
  };

  schedule();
  void amqp.gone.then(() => clearTimeout(timer));
}

/**
 * When the token expires by our clock. It cannot have more than its whole lifetime left, even if our clock is behind.
 */
function localEndOf({ expiresAt, issuedAt = Number.NEGATIVE_INFINITY }: TokenTimes): number {
  return Math.min(expiresAt, Date.now() + expiresAt - issuedAt);
}
