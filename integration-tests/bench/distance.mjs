import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Runs `work` with the broker as seen through a loopback proxy that holds back its answers for `roundTripMs`. */
export async function atDistance(broker, roundTripMs, work) {
  if (!roundTripMs) return work(broker);
  const sockets = new Set();
  const proxy = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: broker.host, port: broker.port, noDelay: true });
    for (const socket of [client, upstream]) sockets.add(socket.on('error', () => socket.destroy()));
    client.pipe(upstream);
    // Timers of one length fire in order. One wait for the whole round trip rounds less than two would.
    upstream.on('data', (chunk) => setTimeout(() => client.write(chunk), roundTripMs));
    upstream.on('close', () => setTimeout(() => client.end(), roundTripMs));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { address: host, port } = proxy.address();
  try {
    return await work({
      ...broker,
      host,
      port,
      url: Object.assign(new URL(broker.url), { hostname: host, port }).href,
    });
  } finally {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  }
}
