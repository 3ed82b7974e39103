import { isIP } from 'node:net';
import { integer, milliseconds, text } from './check';
import {
  asChannelMax,
  asFlag,
  asFrameSize,
  asMechanisms,
  asNumber,
  asText,
  asWord,
  connectionNameRule,
  deadline,
  type Mapping,
  type Vocabulary,
} from './url-option-kinds';

/** Qpid writes "no limit" as -1. */
const asLimit = (key: Mapping['key'], convert = (count: number) => count): Mapping =>
  asNumber(key, integer(-1), (count) => (count < 0 ? Number.POSITIVE_INFINITY : convert(count)));
const prefetch = asNumber('prefetch', integer(0, 2 ** 31 - 1));
const defaultPort = asNumber('defaultPort', integer(1, 0xffff));
const under = (prefix: string, names: string) => names.split(/\s+/).map((name) => prefix + name);

/** The options of a Qpid JMS URI. */
export const qpidOptions: Vocabulary = {
  mappings: {
    'jms.username': asText('username'),
    'jms.password': asText('password', text),
    'jms.clientID': asText('clientId'),
    'jms.clientIDPrefix': asText('connectionName', connectionNameRule),
    'jms.connectionIDPrefix': asText('connectionIdPrefix', connectionNameRule),
    'jms.queuePrefix': asText('queuePrefix', text),
    'jms.topicPrefix': asText('topicPrefix', text),
    'jms.connectTimeout': asNumber('connectTimeoutMs', deadline),
    'jms.requestTimeout': asNumber('requestTimeoutMs', deadline),
    'jms.sendTimeout': asNumber('sendTimeoutMs', deadline),
    'jms.closeTimeout': asNumber('closeTimeoutMs', deadline),
    'jms.prefetchPolicy.all': prefetch,
    'jms.prefetchPolicy.queuePrefetch': prefetch,
    'jms.prefetchPolicy.topicPrefetch': prefetch,
    'jms.prefetchPolicy.durableTopicPrefetch': prefetch,
    'jms.prefetchPolicy.queueBrowserPrefetch': prefetch,
    'jms.redeliveryPolicy.maxRedeliveries': asLimit('deliveryAttempts', (count) => count + 1),
    'amqp.vhost': asText('vhost', text),
    'amqp.saslMechanisms': asMechanisms,
    'amqp.saslLayer': asFlag('withoutSasl', (on) => !on || undefined),
    'amqp.allowNonSecureRedirects': asFlag('mayLeaveTls', (on) => on || undefined),
    'amqp.maxFrameSize': asFrameSize,
    'amqp.channelMax': asChannelMax,
    'amqp.idleTimeout': asNumber('idleTimeoutMs', milliseconds),
    'amqp.drainTimeout': asNumber('drainTimeoutMs', deadline),
    'transport.connectTimeout': asNumber('socketTimeoutMs', deadline),
    'transport.tcpKeepAlive': asFlag('keepAlive'),
    'transport.tcpNoDelay': asFlag('noDelay'),
    'transport.localAddress': asText('localAddress', {
      expected: 'an IP address',
      accepts: (value) => isIP(String(value)) !== 0,
    }),
    'transport.localPort': asNumber('localPort', integer(0, 0xffff)),
    'transport.defaultTcpPort': defaultPort,
    'transport.defaultSslPort': defaultPort,
    'transport.trustAll': asFlag('trustAll'),
    'transport.verifyHost': asFlag('verifyHost'),
    'transport.trustStoreLocation': asText('trustStore'),
    'transport.trustStorePassword': asText('trustStorePassword', text),
    'transport.keyStoreLocation': asText('keyStore'),
    'transport.keyStorePassword': asText('passphrase', text),
    'transport.keyAlias': asText('keyAlias'),
    'transport.contextProtocol': asText('contextProtocol'),
    'transport.enabledProtocols': asText('enabledProtocols'),
    'transport.disabledProtocols': asText('disabledProtocols'),
    'transport.enabledCipherSuites': asText('enabledCipherSuites'),
    'transport.disabledCipherSuites': asText('disabledCipherSuites'),
    'failover.initialReconnectDelay': asNumber('firstDelayMs', milliseconds, (ms) => ms || undefined),
    'failover.reconnectDelay': asNumber('initialDelayMs', milliseconds),
    'failover.maxReconnectDelay': asNumber('maxDelayMs', milliseconds),
    'failover.useReconnectBackOff': asFlag('backOff'),
    'failover.reconnectBackOffMultiplier': asNumber(
      'multiplier',
      { expected: 'a number from 1', accepts: (value) => Number(value) >= 1 },
      (factor) => (factor === 2 ? undefined : factor),
    ),
    'failover.maxReconnectAttempts': asLimit('reconnectAttempts'),
    'failover.startupMaxReconnectAttempts': asLimit('startupAttempts', (count) => Math.max(count, 1)),
    'failover.randomize': asFlag('randomize', (on) => on || undefined),
    'failover.amqpOpenServerListAction': {
      ...asWord('advertisedHosts', 'add', 'replace', 'ignore'),
      convert: (action: string) => (action === 'add' ? undefined : action),
    },
  },

  tuning: [
    // These say whether a Java thread waits for the broker. Here the caller decides that by awaiting or not.
    ...under('jms.', 'forceSyncSend forceAsyncSend forceAsyncAcks receiveLocalOnly receiveNoWaitLocalOnly'),
    ...under('jms.presettlePolicy.presettle', 'Producers TopicProducers QueueProducers TransactedProducers'),
    ...under('jms.', 'awaitClientID useDaemonThread tracing validatePropertyNames validateSelector'),
    ...under('jms.deserializationPolicy.', 'allowList denyList whiteList blackList'),
    ...under(
      'amqp.',
      `traceFrames traceFramesPayloadLimit traceBytes maxWriteBytesBeforeFlush sessionOutgoingWindow
      anonymousFallbackCacheSize anonymousFallbackCacheTimeout`,
    ),
    ...under(
      'transport.',
      `sendBufferSize receiveBufferSize trafficClass soTimeout soLinger useEpoll useKQueue useOpenSSL traceBytes
      sharedEventLoopThreads storeType keyStoreType trustStoreType`,
    ),
    'failover.warnAfterReconnectAttempts',
    'provider.futureType',
  ],

  fixed: {
    'jms.localMessageExpiry': ['true'],
    'jms.localMessagePriority': ['false'],
    'jms.populateJMSXUserID': ['false'],
    'jms.closeLinksThatFailOnReconnect': ['true'],
    'jms.messageIDPolicy.messageIDType': ['default', 'builtin'],
    'jms.redeliveryPolicy.outcome': ['rejected'],
    ...Object.fromEntries(
      under('jms.presettlePolicy.presettle', 'All Consumers TopicConsumers QueueConsumers').map((name) => [
        name,
        ['false'],
      ]),
    ),
  },

  waysOut: [
    [/^jms\.presettlePolicy\..*(All|Consumers)$/, "a session with acknowledge: 'none' receives presettled"],
    [/^jms\.localMessagePriority$/, 'with prefetch: 0 the broker picks the most urgent message each time'],
    [/^jms\.populateJMSXUserID$/, 'use the send option userId'],
    [/^jms\.messageIDPolicy\./, 'use the send option messageId'],
    [/^sasl\.options\./, 'Kerberos is not supported'],
  ],
};
