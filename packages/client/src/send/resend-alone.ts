import type { AmqpConnection } from '../amqp/connection';
import type { LinkEnd } from '../amqp/link';
import { RequestLink } from '../amqp/request-link';
import type { AmqpSession } from '../amqp/session';
import { withDeadline } from '../async/deadline';
import type { LinkSpec } from '../brokers/link-spec';
import type { JmsError } from '../message/errors';
import type { PendingSend } from './pending-send';

/** Whether a message may be why the broker ended its link or session. */
export function mayBeAboutMessage({ scope, error: { condition } }: LinkEnd): boolean {
  if (scope === 'connection' || condition === undefined) return false;
  return condition !== 'amqp:link:detach-forced' && !condition.startsWith('amqp:session:');
}

/**
 * When one message makes a broker end a link or session, the broker does not say which, and may have stored those
 * before it. This resends the unconfirmed messages one at a time, on a session of their own. It settles those that get
 * an outcome, and returns those that make the broker end the link or session again. Any that it cannot finish stay
 * pending.
 */
export async function resendAlone(
  amqp: AmqpConnection,
  spec: LinkSpec,
  suspects: readonly PendingSend[],
  timeoutMs: number,
): Promise<Map<PendingSend, JmsError>> {
  const refused = new Map<PendingSend, JmsError>();
  const left = [...suspects];
  const untilRefused = async (session: AmqpSession) => {
    const requests = new RequestLink(await session.attachSender(spec));
    for (let send = left.shift(); send !== undefined; send = left.shift()) {
      if (send.bytes === undefined) continue;
      const request = requests.send(send.bytesToWrite());
      try {
        send.settled(await withDeadline(request.outcome, timeoutMs, () => 'No outcome came'));
      } catch (error) {
        const { end } = requests.link;
        if (!end || !request.written || !mayBeAboutMessage(end) || !(await amqp.survives())) throw error;
        refused.set(send, end.error);
        return;
      }
    }
  };
  try {
    while (left.length > 0) await amqp.trials.run(untilRefused);
  } catch {
    // The remaining sends go out on their own link once it is attached again.
  }
  return refused;
}
