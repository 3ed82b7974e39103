import { ConnectionFactory, queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { createGate } from 'rhea-jms/gate';
import { startTestBroker } from 'rhea-jms/testing';

// A CommonJS bundle can have no top-level await.
async function main() {
  const broker = await startTestBroker();
  const context = await new ConnectionFactory({ url: broker.url }).createContext();
  await context.send(queue('orders'), { id: 7 });
  const [{ body }] = await (await createAdmin(context.connection)).peek(queue('orders'));
  console.log(body.id, createGate().state);
  await context.close();
  await broker.close();
}

void main();
