/** The four properties of every message. Consumers read `n`. */
export function propertiesOf(n) {
  return { n, region: 'EU', kind: 'order', urgent: false };
}

/** What an AMQP 1.0 client that knows nothing of brokers must be told of a queue. */
export function terminusOf(broker, queue) {
  return broker.kind === 'rabbitmq' ? { address: `/queues/${queue}` } : { address: queue, capabilities: ['queue'] };
}

export function rheaOptionsOf({ host, port }, defaults) {
  return { host, port, username: 'test', password: 'test', ...(!defaults && { reconnect: false, tcp_no_delay: true }) };
}

export function rheaMessageOf(rhea, body, n, durable) {
  return {
    durable,
    message_id: `ID:bench-${n}`,
    creation_time: new Date(),
    application_properties: propertiesOf(n),
    body: rhea.message.data_section(body),
  };
}

/** About 1 KiB as JSON. */
const order = {
  id: 'order-2041-77',
  customer: { id: 88_213, name: 'A customer', country: 'SE' },
  lines: Array.from({ length: 12 }, (_, n) => ({
    sku: `sku-${1000 + n}`,
    title: `Article number ${n}`,
    count: n,
    price: 19.95,
  })),
};

export function bodyOf({ json, bytes }) {
  return json ? order : Buffer.alloc(bytes, 'x');
}

export function isWhole(body, { json, bytes }) {
  return json ? body.lines.length === order.lines.length : body.length === bytes;
}

/** Does for a client of bytes what its user would: turns objects into JSON and back. */
export function withJson(client) {
  const decoder = new TextDecoder();
  return {
    ...client,
    async sender(name, persistent) {
      const send = await client.sender(name, persistent);
      return (body, n, confirmed) => send(Buffer.from(JSON.stringify(body)), n, confirmed);
    },
    consume: (name, window, onMessage) =>
      client.consume(name, window, (bytes, n) =>
        onMessage(JSON.parse(Buffer.isBuffer(bytes) ? bytes.toString() : decoder.decode(bytes)), n),
      ),
  };
}
