import { type Connection, type Message, queue, type RequestOptions } from 'rhea-jms';

/** Asks a management node that answers to a reply queue. It needs no started connection. */
export async function request(
  connection: Connection,
  address: string,
  body: unknown,
  options: RequestOptions,
): Promise<Message> {
  const { signal } = options;
  const session = await connection.createSession({ signal });
  try {
    const requestor = await session.createRequestor(queue(address), { signal });
    return await requestor.request(body, { ...options, persistent: false });
  } finally {
    await session.close();
  }
}
