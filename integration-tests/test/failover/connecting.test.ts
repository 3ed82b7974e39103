import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectTcp, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { inspect } from 'node:util';
import { queue } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  accounts,
  artemis,
  bounce,
  failure,
  fill,
  present,
  proxyTo,
  rabbitmq,
  uniqueName,
  urlFor,
  watchConnection,
} from '../../src/kit';

const { main, awkward } = accounts;
const newQueue = () => queue(uniqueName(), { declare: true });
const addresses = Object.values(networkInterfaces()).flat();
const ipv6Loopback = addresses.filter(({ address }) => address === '::1');

async function roundTrip({ connection }, body: unknown = 'hello') {
  const destination = newQueue();
  await using session = await connection.createSession();
  await session.send(destination, body);
  await connection.start();
  const message = await (await session.createConsumer(destination)).receive();
  expect(Buffer.from(message.body).equals(Buffer.from(body))).toBe(true);
  return destination;
}

describe.each(present(rabbitmq, artemis))('$kind', (broker) => {
  const { host, port, tls } = broker;
  const ca = readFileSync(tls.caFile);
  const identity = { cert: readFileSync(tls.clientCertFile), key: readFileSync(tls.clientKeyFile) };
  const secure = `amqps://test:test@localhost:${tls.port}`;
  const mutual = `amqps://localhost:${tls.mutualPort}`;

  describe('TLS', () => {
    test('connects with a private CA, by name and by address', async () => {
      await roundTrip(await watchConnection(secure, { tls: { ca } }), Buffer.alloc(3_000_000, 'abcdefg'));
      await roundTrip(await watchConnection(secure.replace('localhost', host), { tls: { ca } }));
    });

    test('refuses an untrusted server, and says what to do', async () => {
      const error = await failure(watchConnection(secure, { reconnect: { startupAttempts: Infinity } }));
      expect(error).toMatchObject({ name: 'SecurityError', message: expect.stringContaining('tls.ca') });
    });

    test('refuses a certificate for another name', async () => {
      const error = await failure(watchConnection(secure, { tls: { ca, servername: 'other.invalid' } }));
      expect(error).toMatchObject({ name: 'SecurityError', message: expect.stringContaining('tls.servername') });
    });

    test('a checkServerIdentity that refuses in any way gives a SecurityError', async () => {
      const mismatch = new Error('The pin differs');
      const throwing = () => {
        throw mismatch;
      };
      for (const [checkServerIdentity, said] of [
        [() => mismatch, mismatch.message],
        [throwing, mismatch.message],
        [async () => throwing(), 'undefined or an Error'],
        [() => true, 'undefined or an Error'],
      ]) {
        const error = await failure(
          watchConnection(secure, { tls: { ca, checkServerIdentity }, connectTimeoutMs: 5000 }),
        );
        expect(error).toMatchObject({ name: 'SecurityError', message: expect.stringContaining(said) });
      }
      await roundTrip(await watchConnection(secure, { tls: { ca, checkServerIdentity() {} } }));
    });

    test('a client certificate logs in, also after failover', async () => {
      const proxy = await proxyTo({ port: tls.mutualPort, url: mutual });
      const client = await watchConnection([proxy.url, mutual], { tls: { ca, ...identity } });
      await roundTrip(client);
      await bounce(proxy, client);
      expect(client.restorations).toEqual([`localhost:${tls.mutualPort}`]);
      await roundTrip(client);
    });

    test('a missing client certificate is refused, with the way out', async () => {
      // RabbitMQ's listener takes a password too, and Artemis hangs up with no alert.
      const wayOut = broker.kind === 'rabbitmq' ? 'username and password' : 'client certificate';
      expect((await failure(watchConnection(mutual, { tls: { ca } }))).message).toContain(wayOut);
    });

    test('misplaced options are named', async () => {
      for (const options of [{ ca, ...identity }, { tls: { ca, tls: identity } }, { tlsOptions: identity }]) {
        const error = await failure(watchConnection(mutual, options));
        expect(error).toMatchObject({ name: 'ConfigurationError', message: expect.stringContaining('tls') });
      }
    });

    test('a TLS port without TLS, and the reverse, each say so', async () => {
      // Artemis's TLS port says nothing for ten seconds.
      const impatient = { connectTimeoutMs: 2000 };
      expect((await failure(watchConnection(`amqp://test:test@${host}:${tls.port}`, impatient))).message).toContain(
        'amqps://',
      );
      expect((await failure(watchConnection(`amqps://test:test@${host}:${port}`, impatient))).message).toContain(
        'amqp://',
      );
    });
  });

  describe('logins', () => {
    test('an awkward password works encoded in a URL, and raw as an option', async () => {
      await roundTrip(await watchConnection(urlFor(broker, awkward)));
      await roundTrip(await watchConnection(`amqp://${host}:${port}`, awkward));
    });

    test('a wrong password is final, and is in no error', async () => {
      const proxy = await proxyTo(broker);
      const password = `${awkward.password}s3cret`;
      const url = urlFor({ host, port: proxy.port }, { ...awkward, password });
      const error = await failure(watchConnection(url, { reconnect: { startupAttempts: Infinity } }));
      expect([error.name, proxy.attempts]).toEqual(['SecurityError', 1]);
      expect(inspect(error, { depth: 10, showHidden: true })).not.toContain('s3cret');
    });

    test('a password function is asked at each attempt, and a failure of it is tried again', async () => {
      const proxy = await proxyTo(broker);
      const answers = [() => main.password, () => Promise.reject(new Error('no token')), async () => main.password];
      const client = await watchConnection(proxy.url, { password: () => answers.shift()() });
      await bounce(proxy, client);
      expect(answers).toEqual([]);
      await roundTrip(client);

      answers.push(() => 'revoked');
      proxy.cut();
      await expect.poll(() => client.exceptions).toMatchObject([{ name: 'SecurityError' }]);
    });
  });

  describe('URLs', () => {
    test.for([
      'AMQP://test:test@HOST',
      'amqp://test:test@HOST/',
      'amqp://test:test@HOST\n',
      ' "amqp://test:test@HOST" ',
    ])(
      '%j works',
      async (url) => void (await roundTrip(await watchConnection(url.replace('HOST', `${host}:${port}`)))),
    );

    test('a Qpid URI gives the hosts, the login, the client id and the prefetch', async () => {
      const [first, second] = [await proxyTo(broker), await proxyTo(broker)];
      const clientId = uniqueName('client');
      const options = `jms.username=test&jms.password=test&jms.clientID=${clientId}&jms.prefetchPolicy.all=10`;
      const client = await watchConnection(
        `failover:(amqp://${host}:${first.port},amqp://${host}:${second.port})?${options}`,
      );
      const orders = newQueue();
      await fill(broker, orders, 30);
      await (await client.connection.createSession()).createConsumer(orders);
      await bounce(first, client);
      await client.connection.start();
      await expect.poll(() => client.connection.stats().consumers).toMatchObject([{ buffered: 10, credit: 0 }]);
      expect((await second.toBroker.waitFor('open')).containerId).toBe(clientId);
    });

    test('Qpid options with no meaning here are named', async () => {
      const { message } = await failure(watchConnection(`failover:(${broker.url})?jms.rubbish=true&jms.nonsense=1`));
      expect(message).toMatch(/jms\.rubbish.*jms\.nonsense/s);
    });

    test.for(ipv6Loopback)('an IPv6 address works', async () => {
      // The brokers listen on IPv4 alone.
      const relay = createServer((socket) => {
        const onward = connectTcp(port, host).on('error', () => socket.destroy());
        socket.on('error', () => onward.destroy());
        socket.pipe(onward).pipe(socket);
      });
      onTestFinished(() => void relay.close());
      await once(relay.listen(0, '::1'), 'listening');
      const address = `[::1]:${relay.address().port}`;
      const client = await watchConnection(`amqp://test:test@${address}`);
      await roundTrip(client);
      expect(client.connection.stats().address).toBe(address);
    });
  });
});

describe.each(present(rabbitmq))('virtual hosts on $kind', (broker) => {
  test.for([
    ['the path', '/tenant', {}],
    ['the option', '', { vhost: 'tenant' }],
    ["Qpid's option", '?amqp.vhost=tenant', {}],
  ])('%s chooses one', async ([, ending, options]) => {
    const { name } = await roundTrip(await watchConnection(broker.url + ending, options));
    expect([await broker.admin.inVhost('tenant').hasQueue(name), await broker.admin.hasQueue(name)]).toEqual([
      true,
      false,
    ]);
  });

  test('%2F is the default one', async () => {
    const { name } = await roundTrip(await watchConnection(`${broker.url}/%2F`));
    expect(await broker.admin.hasQueue(name)).toBe(true);
  });

  test('one that is missing or forbidden is named', async () => {
    expect((await failure(watchConnection(`${broker.url}/nowhere`))).message).toContain('nowhere');
    expect((await failure(watchConnection(`${urlFor(broker, awkward)}/tenant`))).message).toContain('tenant');
  });
});

test.for(present(rabbitmq))('an idleTimeoutMs that RabbitMQ refuses is named', async ({ url }) => {
  expect((await failure(watchConnection(url, { idleTimeoutMs: 1500 }))).message).toContain('idleTimeoutMs');
  await roundTrip(await watchConnection(url, { idleTimeoutMs: 2000 }));
});

describe.each(present(artemis))('$kind', (broker) => {
  const webSocket = `ws://test:test@${broker.host}:${broker.port}`;

  test('has no virtual hosts, and says so', async () => {
    expect(await failure(watchConnection(`${broker.url}/tenant`))).toMatchObject({ name: 'UnsupportedFeatureError' });
  });

  test('WebSocket carries small and large messages, also after a reconnect', async () => {
    const proxy = await proxyTo({ port: broker.port, url: webSocket });
    const client = await watchConnection(proxy.url);
    await roundTrip(client);
    await bounce(proxy, client);
    await roundTrip(client, Buffer.alloc(3_000_000, 'abcdefg'));
    expect(client.interruptions).toHaveLength(1);
  });

  test('WebSocket works over TLS, which is verified', async () => {
    const url = `wss://test:test@localhost:${broker.tls.port}`;
    await roundTrip(await watchConnection(url, { tls: { ca: readFileSync(broker.tls.caFile) } }));
    expect(await failure(watchConnection(url))).toMatchObject({ name: 'SecurityError' });
  });
});
