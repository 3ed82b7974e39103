import rhea from 'rhea';
import { startPeer } from './peer';

/** A scripted peer with one queue. It sends what credit allows, answers every drain, and sends nothing twice. */
export async function startQueuePeer(defaults?) {
  const peer = await startPeer(defaults);
  const queue = [];
  let link: object | undefined;
  let answerDrain: (() => void) | undefined;

  function pump() {
    while (link && !link.detached && link.credit > 0 && queue.length > 0) {
      link.deliver(rhea.message.encode({ body: queue.shift() }));
    }
    answerDrain?.();
    answerDrain = undefined;
  }

  peer.on('flow', (exchange) => {
    if (exchange.link?.attach.role !== 'receiver') return exchange.answer();
    link = exchange.link;
    if (exchange.frame.drain) answerDrain = exchange.answer;
    pump();
  });
  peer.on('detach', (exchange) => {
    if (exchange.link === link) link = undefined;
    exchange.answer();
  });

  return Object.assign(peer, {
    queue,
    publish(bodies) {
      queue.push(...bodies);
      pump();
    },
    cut() {
      link = undefined;
      peer.connections.at(-1).destroy();
    },
  });
}
