import { sign } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  accounts,
  artemis,
  backlog,
  failure,
  next,
  present,
  quorum,
  rabbitmq,
  uniqueName,
  watchConnection,
} from '../../src/kit';

describe.each(present(artemis))('SCRAM on Artemis', ({ tls }) => {
  const logIn = (account, query = '') =>
    watchConnection(`amqps://localhost:${tls.port}?cacertfile=${tls.caFile}${query}`, account);

  test.each(['SCRAM-SHA-256', 'SCRAM-SHA-512'])('%s takes the right password, and no other', async (mechanism) => {
    const only = `&amqp.saslMechanisms=${mechanism}`;
    for (const account of [accounts.main, accounts.awkward]) {
      const { connection } = await logIn(account, only);
      await (await connection.createSession()).createTemporaryQueue();
    }
    const error = await failure(logIn({ ...accounts.main, password: 'wrong' }, only));
    expect(error).toMatchObject({ name: 'SecurityError', message: expect.stringContaining(mechanism) });
  });

  test('a user whom SCRAM does not know logs in by PLAIN', async () => {
    const refusal = await failure(logIn(accounts.restricted, '&amqp.saslMechanisms=SCRAM-SHA-512'));
    expect(refusal.name).toBe('SecurityError');
    expect((await logIn(accounts.restricted)).connection.broker.family).toBe('artemis');
  });
});

describe.each(present(rabbitmq, artemis))('TLS options in the URL of $kind', ({ tls }) => {
  test.each([
    `cacertfile=${tls.caFile}&certfile=${tls.clientCertFile}&keyfile=${tls.clientKeyFile}&auth_mechanism=external`,
    `transport.trustStoreLocation=${tls.caFile}&certfile=${tls.clientCertFile}&keyfile=${tls.clientKeyFile}&transport.enabledProtocols=TLSv1.2`,
  ])('log in by certificate, form %#', async (query) => {
    const { connection } = await watchConnection(`amqp+ssl://localhost:${tls.mutualPort}?${query}`);
    expect(connection.broker).toMatchObject({ host: 'localhost', port: tls.mutualPort });
  });
});

describe.each(present(rabbitmq))('RabbitMQ', ({ host, port, tls, admin, url }) => {
  const key = readFileSync(join(dirname(tls.caFile), 'server.key'));
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');

  function tokenFor(seconds: number) {
    const iat = Math.floor(Date.now() / 1000);
    const scope = ['configure', 'write', 'read'].map((right) => `rabbitmq.${right}:*/*`);
    const signed = `${encode({ alg: 'ES256', typ: 'JWT' })}.${encode({ sub: 'orders', aud: 'rabbitmq', scope, iat, exp: iat + seconds })}`;
    return `${signed}.${sign('sha256', Buffer.from(signed), { key, dsaEncoding: 'ieee-p1363' }).toString('base64url')}`;
  }

  test('a token is renewed on the open connection, also after a failure to get one, so its expiry costs no attempt', async () => {
    const orders = await backlog(quorum, 1);
    const logIn = (password) => watchConnection(`amqp://${host}:${port}`, { username: 'orders', password });
    const answers = [() => tokenFor(5), () => Promise.reject(new Error('the issuer is down'))];
    const renewing = await logIn(() => (answers.shift() ?? (() => tokenFor(3600)))());
    const fixed = await logIn(tokenFor(6));
    const session = await renewing.connection.createSession({ acknowledge: 'individual' });
    await renewing.connection.start();
    const held = await next(await session.createConsumer(orders));

    await fixed.interrupted();
    await held.acknowledge();
    await session.send(orders, 'after');
    expect(renewing.interruptions).toEqual([]);
    expect(renewing.exceptions).toMatchObject([{ message: expect.stringContaining('could not be renewed') }]);
  });

  test('its tools show the connectionName', async () => {
    const connectionName = uniqueName('billing');
    await watchConnection(url, { connectionName });
    expect(await admin.rabbitmqctl('list_connections', 'client_properties')).toMatch(
      new RegExp(`connection_name\\W+(utf8\\W+)?${connectionName}`),
    );
  });
});
