import rhea from 'rhea';
import { startPeer } from '../failover/watched';

/**
 * A peer that plays RabbitMQ 4.3 with these queues, each with its arguments. With `hidden`, the user has no permission
 * for any of them, so every management request ends its session.
 */
export async function startRabbitMq43(queues: Record<string, object> = { orders: {} }, hidden = false) {
  const peer = await startPeer({
    open: { properties: { product: 'RabbitMQ', version: '4.3.5' }, offeredCapabilities: ['ANONYMOUS-RELAY'] },
  });
  peer.on('attach', ({ frame, connection, answer }) => {
    const name = /^\/queues\/(.*)/.exec(frame.target?.address ?? '')?.[1];
    if (name === undefined || name in queues) answer();
    else connection.endSession(frame.channel, { condition: 'amqp:not-found' });
  });
  peer.on('transfer', ({ frame, link, connection, answer }) => {
    if (link.attach.target?.address !== '/management') return answer();
    if (hidden) return connection.endSession(frame.channel, { condition: 'amqp:unauthorized-access' });
    const [, given] = Object.entries(queues).find(([name]) => frame.payload.includes(`/queues/${name}`)) ?? [];
    const replies = connection.links.findLast(
      ({ attach }) => attach.role === 'receiver' && attach.name === 'management',
    );
    replies.deliver(
      rhea.message.encode({ subject: given ? '200' : '404', body: { type: 'quorum', arguments: given } }),
    );
  });
  return peer;
}
