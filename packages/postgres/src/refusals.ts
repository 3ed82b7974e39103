/** What follows when the broker refuses a row. */

import { JmsError } from 'rhea-jms';
import type { RefusedRow } from './lease';
import type { Row } from './outbox-table';

const USUAL = { firstMs: 500, factor: 2, longestMs: 60_000 };
const AFTER_COPIES = { firstMs: 10_000, factor: 3, longestMs: 600_000 };

/** A broker rejects a message if one of its queues is full, though the others have taken it, and will take it again. */
function mayHaveLeftCopies({ destination }: Row, { code }: JmsError): boolean {
  return /^(topic|exchange) /.test(destination) && (code === 'SEND_REJECTED' || code === 'RESOURCE_ALLOCATION');
}

export function waitAfter(row: Row, cause: JmsError): number {
  const { firstMs, factor, longestMs } = mayHaveLeftCopies(row, cause) ? AFTER_COPIES : USUAL;
  return Math.min(firstMs * factor ** row.attempts, longestMs);
}

export function refusalOf(row: Row, cause: JmsError): JmsError {
  const { code, condition, retryable } = cause;
  const group = row.groupId === null ? '' : ', and its group waits for it';
  const copies = mayHaveLeftCopies(row, cause)
    ? ' Subscribers that have room get the message at each attempt. Make room in the queue that is full, or delete the row.'
    : '';
  return new JmsError(
    `Outbox row ${row.id} (message ${row.messageId}) failed at attempt ${row.attempts + 1}. It will be tried again in ${waitAfter(row, cause) / 1000} s${group}. ${cause.message}${copies}`,
    { code, condition, retryable, cause },
  );
}

export function refusalElsewhere({ id, messageId, attempts, error }: RefusedRow): JmsError {
  return new JmsError(
    `Outbox row ${id} (message ${messageId}) failed at attempt ${attempts}, in another relay. ${error ?? ''} If that relay is another service's, give each its own outbox with openOutbox(pool, { name }).`,
    { code: 'SEND_REJECTED' },
  );
}
