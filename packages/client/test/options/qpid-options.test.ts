import { describe, expect, test } from 'vitest';
import { resolveSettings } from '../../src/options/factory-options';
import { refusalOf } from './refusal';

const failover = (query) => `failover:(amqps://a,amqps://b)?${query}`;
const settingsOf = (query, options = {}) => resolveSettings({ url: failover(query), ...options });

describe('a Qpid JMS option', () => {
  test.each([
    ['jms.clientID=x&jms.prefetchPolicy.all=10', { clientId: 'x', consumer: { prefetch: 10 } }],
    ['jms.clientID=x&amp;jms.prefetchPolicy.queuePrefetch=0', { clientId: 'x', consumer: { prefetch: 0 } }],
    ['jms.clientID=a+b%2Bc&', { clientId: 'a b+c' }],
    [
      'jms.username=ann@corp&jms.password=p@ss',
      { endpoints: Array(2).fill({ username: 'ann@corp', password: 'p@ss' }) },
    ],
    ['jms.connectTimeout=1&jms.sendTimeout=2', { connectTimeoutMs: 1, sendTimeoutMs: 2 }],
    ['jms.closeTimeout=3&failover.nested.amqp.drainTimeout=4', { closeTimeoutMs: 3, drainTimeoutMs: 4 }],
    ['failover.nested.amqp.idleTimeout=0', { idleTimeoutMs: 0 }],
    ['failover.nested.transport.connectTimeout=5', { connectTimeoutMs: 5 }],
    ['jms.redeliveryPolicy.maxRedeliveries=2', { consumer: { redelivery: { maxAttempts: 3 } } }],
    ['jms.redeliveryPolicy.maxRedeliveries=-1', { consumer: { redelivery: { maxAttempts: Infinity } } }],
    ['failover.maxReconnectAttempts=7', { reconnect: { enabled: true, maxAttempts: 7, startupAttempts: 1 } }],
    ['failover.maxReconnectAttempts=-1', { reconnect: { enabled: true, maxAttempts: Infinity } }],
    ['failover.maxReconnectAttempts=0', { reconnect: { enabled: false } }],
    ['failover.startupMaxReconnectAttempts=-1', { reconnect: { startupAttempts: Infinity } }],
    ['failover.startupMaxReconnectAttempts=0', { reconnect: { startupAttempts: 1 } }],
    ['failover.initialReconnectDelay=0&failover.reconnectDelay=9', { reconnect: { initialDelayMs: 9 } }],
    ['failover.reconnectDelay=8000', { reconnect: { initialDelayMs: 8000, maxDelayMs: 8000 } }],
    ['failover.maxReconnectDelay=20', { reconnect: { initialDelayMs: 20, maxDelayMs: 20 } }],
    ['failover.nested.transport.trustAll=TRUE', { tls: { rejectUnauthorized: false } }],
    ['failover.nested.transport.verifyHost=false', { tls: { checkServerIdentity: expect.any(Function) } }],
    ['jms.clientIDPrefix=svc', { connectionName: 'svc', clientId: undefined }],
    ['jms.requestTimeout=7&jms.connectTimeout=8', { requestTimeoutMs: 7, connectTimeoutMs: 8 }],
    ['failover.randomize=true', { reconnect: { randomize: true } }],
    ['randomize=true&maxReconnectAttempts=3', { reconnect: { randomize: true, maxAttempts: 3 } }],
    ['failover.useReconnectBackOff=false', { reconnect: { multiplier: 1 } }],
    ['failover.reconnectBackOffMultiplier=1.5', { reconnect: { multiplier: 1.5 } }],
    ['failover.initialReconnectDelay=70&failover.reconnectDelay=9', { reconnect: { firstDelayMs: 70 } }],
    ['failover.amqpOpenServerListAction=IGNORE', { reconnect: { advertisedHosts: 'ignore' } }],
    ['amqp.saslMechanisms=plain,CRAM-MD5', { endpoints: Array(2).fill({ saslMechanisms: ['PLAIN'] }) }],
    ['amqp.maxFrameSize=4096', { endpoints: Array(2).fill({ maxFrameBytes: 4096 }) }],
    ['transport.tcpKeepAlive=true', { endpoints: Array(2).fill({ keepAlive: true }) }],
    ['transport.defaultSslPort=1&transport.defaultTcpPort=2', { endpoints: Array(2).fill({ port: 1 }) }],
    ['transport.enabledProtocols=TLSv1.1,TLSv1.2', { tls: { minVersion: 'TLSv1.2', maxVersion: 'TLSv1.2' } }],
    [
      'transport.enabledCipherSuites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_AES_256_GCM_SHA384',
      { tls: { ciphers: 'ECDHE-RSA-AES128-GCM-SHA256:TLS_AES_256_GCM_SHA384' } },
    ],
  ])('%s', (query, expected) => {
    expect(settingsOf(query)).toMatchObject(expected);
  });

  test.each([
    'failover.randomize=false&failover.reconnectBackOffMultiplier=2.0&failover.amqpOpenServerListAction=ADD',
    'jms.forceSyncSend=true&jms.presettlePolicy.presettleAll=false',
    'failover.nested.transport.trustAll=false&failover.nested.transport.verifyHost=true',
    'jms.useDaemonThread=true&jms.forceAsyncAcks=true&transport.useEpoll=true&transport.soLinger=-1',
    'jms.deserializationPolicy.allowList=java.util&amqp.traceFrames=true&provider.futureType=balanced',
  ])('%s asks for what happens anyway, or only tunes Java', (query) => {
    expect(settingsOf(query)).toEqual(settingsOf(''));
  });

  test('works on a URL without failover', () => {
    expect(resolveSettings({ url: 'amqp://a?jms.clientID=x' }).clientId).toBe('x');
  });

  test("on a host replaces the one for all hosts, and the host's own name is no virtual host", () => {
    const url = 'failover:(amqp://a?amqp.vhost=own,amqp://b,amqp://c?amqp.vhost=c)?failover.nested.amqp.vhost=all';
    expect(resolveSettings({ url }).endpoints.map(({ vhost }) => vhost)).toEqual(['own', 'all', undefined]);
  });

  test('gives way to an option of the factory', () => {
    const query = 'jms.clientID=x&jms.prefetchPolicy.all=1&failover.maxReconnectAttempts=0&transport.trustAll=true';
    const options = { clientId: 'y', prefetch: 2, reconnect: true, tls: { rejectUnauthorized: true } };
    expect(settingsOf(query, options)).toMatchObject({
      clientId: 'y',
      consumer: { prefetch: 2 },
      reconnect: { enabled: true, maxAttempts: Infinity },
      tls: { rejectUnauthorized: true },
    });
  });
});

test.each([
  ['heartbeat=30&connection_timeout=9', { idleTimeoutMs: 30_000, connectTimeoutMs: 9 }],
  ['heartbeat=0', { idleTimeoutMs: 0 }],
  ['heartbeat=1', { idleTimeoutMs: 2000 }],
  ['connection_name=billing', { connectionName: 'billing' }],
  ['channel_max=7&frameMax=0x1000', { endpoints: [{ channelMax: 7, maxFrameBytes: 4096 }] }],
  ['auth_mechanism=external&auth_mechanism=amqplain', { endpoints: [{ saslMechanisms: ['PLAIN', 'EXTERNAL'] }] }],
  ['verify=verify_none&server_name_indication=b', { tls: { rejectUnauthorized: false, servername: 'b' } }],
])("RabbitMQ's %s", (query, expected) => {
  expect(resolveSettings({ url: `amqps://a?${query}` })).toMatchObject(expected);
});

describe('a pasted URL', () => {
  test.each([
    ['amqp+ssl://h:5671', 'amqps://h'],
    ['amqp+nio+ssl://h', 'amqps://h'],
    ['auto+nio+ssl://h', 'amqps://h'],
    ['auto://h', 'amqp://h'],
    ['amqp+wss://h', 'amqpwss://h'],
    ['amqp+nio://h', 'amqp://h'],
    ['failover:(amqp+ssl://a:5671,amqp+ssl://b:5671)', 'amqps://a,amqps://b'],
    ['failover://(amqp://a,amqp://b)', 'amqp://a,amqp://b'],
    ['(amqp://a,amqp://b)', 'amqp://a,amqp://b'],
    ['amqp://h:7?transport.defaultTcpPort=8', 'amqp://h:7'],
  ])('%s is %s', (pasted, url) => {
    expect(resolveSettings({ url: pasted })).toEqual(resolveSettings({ url }));
  });

  test.each([
    ['(tcp://a,tcp://b)?ha=true', 'Write amqp://a:61616,amqp://b:61616 instead'],
    ['tcp://a:61617?sslEnabled=true&trustStorePassword=x', 'Write amqps://a:61617 instead'],
    ['failover:(ssl://a:61617,ssl://b:61617)', 'Write amqps://a:5671,amqps://b:5671 instead'],
    ['tcp://ann:a,tcp://secret@a', 'Write amqp://host:61616 instead'],
    ['Endpoint=sb://a.example/;SharedAccessKey=x', 'Azure Service Bus, which is not supported'],
  ])('%s is refused, with what to write', (url, said) => {
    expect(refusalOf({ url })).toContain(said);
  });
});

describe('a mistake is named', () => {
  test.each([
    [failover('jms.nonsense=true&transport.rubbish=true'), /jms.nonsense; transport.rubbish/],
    [failover('jms.clientId=x'), /did you mean jms.clientID\?/],
    [failover('transport.trustStoreLocation=/a.jks'), /trustStoreLocation \(give the CA as PEM/],
    [failover('jms.redeliveryPolicy.outcome=ACCEPTED'), /only rejected is supported/],
    [failover('jms.presettlePolicy.presettleAll=true'), /acknowledge: 'none'/],
    [failover('amqp.saslMechanisms=GSSAPI'), /at least one of SCRAM-SHA-512/],
    [failover('amqp.maxFrameSize=100'), /bytes from 512/],
    [failover('transport.enabledProtocols=TLSv1'), /neither TLSv1.2 nor TLSv1.3/],
    [failover('amqp.saslLayer=false&jms.username=ann'), /no way to log in/],
    [failover('jms.prefetchPolicy.all=ten'), /jms.prefetchPolicy.all in the url must be a whole number/],
    [failover('jms.sendTimeout=-1'), /jms.sendTimeout in the url must be a number of milliseconds from 1/],
    [failover('transport.trustAll=yes'), /must be true or false/],
    [failover('jms.prefetchPolicy.all=1&jms.prefetchPolicy.topicPrefetch=2'), /different values for .*all and .*topic/],
    [failover('failover.reconnectDelay=9&failover.maxReconnectDelay=8'), /must not exceed/],
    [failover('jms.clientID=x?jms.password=pw'), /wrong place/],
    [failover('jms.username=ann&jms.password=a&b'), /what follows jms.password/],
    ['amqp://a?failover.randomize', /"failover.randomize…" \(write name=value\)/],
    ['amqp://a/jms.clientID=x', /wrong place/],
    ['amqp://a?heartbeat=often', /heartbeat in the url must be a whole number/],
    ['amqp://a?heartbeet=30', /did you mean heartbeat\?/],
    ['amqp://a?password=x', /A login is written amqp:\/\/user:password@host/],
    ['amqps://a?cacertfile=/no/such/file', /cacertfile .*cannot be read \(ENOENT\)/],
    ['amqps://a?verify=verify_none,amqps://b', /for only some hosts/],
    ['amqp://a?jms.clientID=x,amqp://b?jms.clientID=y', /different values for jms.clientID/],
    ['amqp://ann@a?jms.username=bob', /its own username and jms.username/],
    ['amqps://a?transport.trustAll=true,amqps://b', /for only some hosts/],
    ['amqp://a?transport.trustAll=true', /no url uses TLS/],
  ])('%s', (url, message) => {
    expect(refusalOf({ url })).toMatch(message);
  });
});
