import { RejectError } from 'rhea-jms';

/** PostgreSQL's text cannot hold a NUL. */
export function isOrderLine({ item, quantity }) {
  const isItem = typeof item === 'string' && item !== '' && !item.includes('\0');
  return isItem && Number.isInteger(quantity) && quantity > 0 && quantity <= 1e6;
}

/** The order and its message are one transaction, so an order is taken even while the broker is down. */
export function placeOrder({ database, outbox, orders }, { item, quantity }) {
  return database.transaction(async (client) => {
    const { rows } = await client.query('insert into orders (item, quantity) values ($1, $2) returning *', [
      item,
      quantity,
    ]);
    await outbox.send(client, orders, { id: rows[0].id, item, quantity });
    return rows[0];
  });
}

/** Run twice, it would take the stock twice. The inbox, whose transaction `client` is in, sees that it is not. */
export async function ship({ body }, { client }) {
  // Anyone can send to a queue.
  if (!Number.isInteger(body?.id) || !isOrderLine(body)) throw new RejectError('The message is not an order.');
  const { id, item, quantity } = body;
  const { rows } = await client.query('update stock set quantity = quantity - $2 where item = $1 returning quantity', [
    item,
    quantity,
  ]);
  if (rows.length === 0) throw new RejectError(`There is no item ${JSON.stringify(item)}.`); // a retry would not help
  if (rows[0].quantity < 0) throw new Error(`${JSON.stringify(item)} is out of stock.`); // it might
  await client.query('update orders set shipped = true where id = $1', [id]);
}

export async function restock({ database }, { item, quantity }) {
  const { rows } = await database.query(
    `insert into stock values ($1, $2) on conflict (item) do update set quantity = stock.quantity + excluded.quantity
     returning item, quantity::float8`,
    [item, quantity],
  );
  return rows[0];
}

export async function findOrder({ database }, id) {
  return (await database.query('select * from orders where id = $1', [id])).rows[0];
}
