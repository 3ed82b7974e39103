import { queue } from '../../../dist/index.js';
import { propertiesOf } from '../message.mjs';
import { connect as connectPlain } from './rhea-jms.mjs';

export async function connect(broker, load) {
  const client = await connectPlain(broker, load);
  return {
    ...client,
    async sender(name, persistent) {
      const producer = await client.session.createProducer(queue(name), { persistent });
      return (body, n, confirmed) =>
        producer.send(body, { properties: propertiesOf(n), copyBody: false }).then(confirmed);
    },
  };
}
