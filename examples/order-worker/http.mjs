import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { findOrder, isOrderLine, placeOrder, restock } from './shop.mjs';

const MAX_BODY_BYTES = 1000;

class BadRequest extends Error {}

async function itemAndQuantityIn(request) {
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    throw new BadRequest(`The body needs a Content-Length of at most ${MAX_BODY_BYTES}.`);
  const { item, quantity } = (await json(request).catch(() => null)) ?? {};
  if (isOrderLine({ item, quantity })) return { item, quantity };
  throw new BadRequest('The body must be JSON such as {"item":"book","quantity":2}, with 1 to a million of an item.');
}

function statusOf(pool) {
  const { state, running, acknowledged, retried, deadLettered } = pool.stats();
  return { state, running, acknowledged, retried, deadLettered };
}

/** Without the broker, or paused, it still takes orders. So only the database and `live` decide. */
async function healthOf({ connection, outbox, pool }) {
  const backlog = await outbox.stats().catch(({ message }) => ({ error: message }));
  const broker = connection.health();
  return [broker.live && !backlog.error ? 200 : 503, { ...statusOf(pool), broker, outbox: backlog }];
}

async function answer(service, request) {
  const { admin, deadLetters, pool } = service;
  const [path] = request.url.split('?');
  const [, id] = /^\/orders\/(\d{1,9})$/.exec(path) ?? [];
  switch (`${request.method} ${id ? '/orders/:id' : path}`) {
    case 'POST /orders':
      return [202, await placeOrder(service, await itemAndQuantityIn(request))];
    case 'GET /orders/:id': {
      const order = await findOrder(service, Number(id));
      return order ? [200, order] : [404, { error: 'There is no such order.' }];
    }
    case 'POST /stock':
      return [200, await restock(service, await itemAndQuantityIn(request))];
    case 'GET /dead-letters': {
      const messages = await admin.peek(deadLetters, { max: 100 });
      return [200, messages.map(({ body, deadLetter }) => ({ order: body, ...deadLetter, source: undefined }))];
    }
    case 'POST /dead-letters/replay':
      return [200, { replayed: await admin.replay(deadLetters) }];
    case 'POST /pause':
      await pool.pause();
      return [200, statusOf(pool)];
    case 'POST /resume':
      await pool.resume();
      return [200, statusOf(pool)];
    case 'GET /health':
      return healthOf(service);
    default:
      return [404, { error: 'There is no such route. README.md lists them.' }];
  }
}

/** The routes ask for no login, so it listens on loopback only. */
export async function serve(service, port) {
  const server = createServer(async (request, response) => {
    const [code, body] = await answer(service, request).catch((error) => [
      error instanceof BadRequest ? 400 : 500,
      { error: error.message },
    ]);
    // A connection that is kept alive would hold up the shutdown.
    if (!server.listening) response.setHeader('connection', 'close');
    response.writeHead(code, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}
