import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import rhea from 'rhea';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import {
  accounts,
  activemq,
  artemis,
  connectPlain,
  deadLetterQueueOf,
  launchBrokerSet,
  newPlainQueue,
  present,
  rabbitmq,
  sendPlain,
  terminus,
} from '../../src/kit';

const ended = (connection) => Promise.race([once(connection, 'connection_close'), once(connection, 'disconnected')]);

describe.each(present(rabbitmq, artemis, activemq))('$kind', (broker) => {
  test('the admin view counts ready messages and consumers, and deletes queues', async () => {
    const { admin } = broker;
    const queue = await newPlainQueue(broker);
    const connection = await connectPlain(broker);
    await sendPlain(connection, terminus(broker, queue), ['a', 'b', 'c']);
    await expect.poll(() => admin.depth(queue)).toBe(3);
    expect(await admin.consumerCount(queue)).toBe(0);

    const receiver = connection.open_receiver({ source: terminus(broker, queue), credit_window: 0, autoaccept: false });
    receiver.add_credit(1);
    await once(receiver, 'message');
    await expect.poll(() => admin.depth(queue)).toBe(2);
    expect(await admin.consumerCount(queue)).toBe(1);

    await admin.deleteQueue(queue);
    expect(await admin.hasQueue(queue)).toBe(false);
    await expect(admin.depth(queue)).rejects.toThrow('no queue');
  });

  test('a wrong password is refused', async () => {
    await expect(connectPlain(broker, { username: 'test', password: 'wrong' })).rejects.toThrow(/authenticate/);
  });
});

describe.each(present(rabbitmq, artemis))('$kind security', (broker) => {
  const { tls } = broker;
  const secure = { transport: 'tls', servername: 'localhost', ca: readFileSync(tls.caFile) };
  const certificate = { cert: readFileSync(tls.clientCertFile), key: readFileSync(tls.clientKeyFile) };

  test.each([
    ['an awkward password', accounts.awkward],
    ['a password over TLS', { ...secure, ...accounts.main, port: tls.port }],
    ['a client certificate', { ...secure, ...certificate, port: tls.mutualPort, enable_sasl_external: true }],
  ])('%s logs in and may send', async (_, options) => {
    const queue = await newPlainQueue(broker);
    await sendPlain(await connectPlain(broker, options), terminus(broker, queue), ['a']);
    await expect.poll(() => broker.admin.depth(queue)).toBe(1);
  });

  test('the restricted user consumes from any queue but a forbidden one', async () => {
    const [allowed, forbidden] = [await newPlainQueue(broker), await newPlainQueue(broker, 'forbidden')];
    const connection = await connectPlain(broker, accounts.restricted);
    connection.open_receiver({ source: terminus(broker, allowed) });
    await expect.poll(() => broker.admin.consumerCount(allowed)).toBe(1);

    connection.open_receiver({ source: terminus(broker, forbidden), credit_window: 0 });
    const [{ session, receiver }] = await Promise.race([
      once(connection, 'session_error'),
      once(connection, 'receiver_error'),
    ]);
    expect((receiver ?? session).error.condition).toBe('amqp:unauthorized-access');
  });

  test('the admin view closes the connections of one container id', async () => {
    const container_id = randomUUID();
    const [chosen, other] = [
      await connectPlain(broker, { ...accounts.main, container_id }),
      await connectPlain(broker),
    ];
    const closed = ended(chosen);
    expect(await broker.admin.closeConnections(container_id)).toBe(1);
    await closed;
    await sendPlain(other, terminus(broker, await newPlainQueue(broker)), ['still open']);
  });
});

describe.each(present(rabbitmq))('$kind virtual hosts', (broker) => {
  test('tenant has queues of its own', async () => {
    const admin = broker.admin.inVhost('tenant');
    const queue = await newPlainQueue({ admin });
    await sendPlain(
      await connectPlain(broker, { ...accounts.main, hostname: 'vhost:tenant' }),
      terminus(broker, queue),
      ['a'],
    );
    await expect.poll(() => admin.depth(queue)).toBe(1);
    expect(await broker.admin.hasQueue(queue)).toBe(false);
  });
});

describe.each(present(artemis))('$kind addresses', (broker) => {
  test('WebSocket carries AMQP', async () => {
    const queue = await newPlainQueue(broker);
    const connection_details = rhea.websocket_connect(WebSocket)(broker.webSocketUrl, ['amqp'], {});
    await sendPlain(await connectPlain(broker, { ...accounts.main, connection_details }), terminus(broker, queue), [
      'a',
    ]);
    await expect.poll(() => broker.admin.depth(queue)).toBe(1);
  });

  test('under unlimited. a message outlasts the usual ten failures', async () => {
    const queue = await newPlainQueue(broker, 'unlimited');
    const connection = await connectPlain(broker);
    await sendPlain(connection, terminus(broker, queue), ['stubborn']);
    const accepted = new Promise((resolve) => {
      const receiver = connection.open_receiver({ source: terminus(broker, queue), autoaccept: false });
      receiver.on('message', ({ message, delivery }) => {
        if (message.delivery_count !== 15) return delivery.modified({ delivery_failed: true });
        delivery.accept();
        resolve(message.body);
      });
    });
    expect(await accepted).toBe('stubborn');
  });

  test('under full. a send past the limit is rejected', async () => {
    const sender = (await connectPlain(broker)).open_sender({
      target: terminus(broker, await newPlainQueue(broker, 'full')),
    });
    await once(sender, 'sendable');
    for (let count = 0; count < 30; count++) sender.send({ body: 'x'.repeat(10_000) });
    const [{ delivery }] = await once(sender, 'rejected');
    expect(delivery.remote_state.error.condition).toBe('amqp:resource-limit-exceeded');
  });

  test('under block. a new sender gets credit only when there is room', async () => {
    const target = terminus(broker, await newPlainQueue(broker, 'block'));
    const connection = await connectPlain(broker);
    await sendPlain(connection, target, Array(30).fill('x'.repeat(10_000)));
    const blocked = connection.open_sender({ target });
    await sendPlain(connection, terminus(broker, await newPlainQueue(broker)), ['a round trip after the attach']);
    expect(blocked.sendable()).toBe(false);
    connection.open_receiver({ source: target });
    await once(blocked, 'sendable');
  });

  test('under dl. the third failure moves a message to the dead-letter queue of its address', async () => {
    const queue = await newPlainQueue(broker, 'dl');
    const connection = await connectPlain(broker);
    await sendPlain(connection, terminus(broker, queue), ['poison']);
    let deliveries = 0;
    connection.open_receiver({ source: terminus(broker, queue), autoaccept: false }).on('message', ({ delivery }) => {
      deliveries++;
      delivery.modified({ delivery_failed: true });
    });
    await expect.poll(() => broker.admin.depth(deadLetterQueueOf(queue))).toBe(1);
    expect(deliveries).toBe(3);

    const [{ message }] = await once(connection.open_receiver(`DLQ::${deadLetterQueueOf(queue)}`), 'message');
    expect(message.body).toBe('poison');
  });

  test('under missing. nothing is created', async () => {
    const sender = (await connectPlain(broker)).open_sender({ target: terminus(broker, `missing.${randomUUID()}`) });
    await once(sender, 'sender_error');
    expect(sender.error.condition).toBe('amqp:not-found');
  });
});

describe('with no way to start anything', () => {
  const launchWithoutPrograms = (CI) => {
    onTestFinished(() => vi.unstubAllEnvs());
    const bin = mkdtempSync(join(tmpdir(), 'rhea-jms-bin-'));
    onTestFinished(() => rmSync(bin, { recursive: true }));
    // Cleaning up needs these two.
    for (const program of ['sh', 'rm']) symlinkSync(join('/bin', program), join(bin, program));
    for (const [name, value] of Object.entries({ CI, PATH: bin, RHEA_JMS_LAUNCHER: 'local' })) vi.stubEnv(name, value);
    return launchBrokerSet();
  };

  test('the run is told what was left out and what to install', async () => {
    const { descriptions, leftOut } = await launchWithoutPrograms('');
    expect(descriptions).toEqual({});
    expect(leftOut.join('\n')).toMatch(/^RabbitMQ was left out.*install micromamba and OpenSSL.*Docker/m);
    expect(leftOut.join('\n')).toMatch(/^Artemis was left out.*install a JDK.*Maven.*Docker/m);
    expect(leftOut.join('\n')).toMatch(/^The Java peer was left out.*install a JDK.*Maven/m);
  });

  test('with CI=true that is a failure', async () => {
    await expect(launchWithoutPrograms('true')).rejects.toThrow('RabbitMQ is required with CI=true: install');
  });
});
