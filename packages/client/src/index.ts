export type { Connection } from './connection';
export type { ConnectionEvents } from './connection/connection-core';
export type {
  BrokerAddress,
  ConnectionDiagnostic,
  DeadLetterDiagnostic,
  PrepareDiagnostic,
  ProcessDiagnostic,
  ReceiveDiagnostic,
  RetryDiagnostic,
  SendDiagnostic,
} from './connection/diagnostics';
export type { Health } from './connection/health';
export type { ConnectionStats, ConsumerStats, PoolStats } from './connection/stats';
export type { TemporaryQueue, TemporaryTopic } from './connection/temporary';
export type { WaitOptions } from './connection/wait-options';
export { ConnectionFactory } from './connection-factory';
export type { Context, ContextOptions } from './context';
export { type MessageKind, type PropertyInput, type PropertyValue, type StreamBody, streamBody } from './message/body';
export type { DeadLetter, DeadLetterReason } from './message/dead-letter';
export type {
  Binding,
  BodyFormat,
  Destination,
  Exchange,
  ExchangeDeclaration,
  Queue,
  QueueDeclaration,
  StandardSchema,
  Stream,
  StreamOffset,
  Topic,
} from './message/destination';
export {
  ConfigurationError,
  ConnectionError,
  IllegalStateError,
  InvalidClientIdError,
  InvalidDestinationError,
  InvalidSelectorError,
  JmsError,
  type JmsErrorCode,
  MessageFormatError,
  RejectError,
  RemoteError,
  ResourceAllocationError,
  SecurityError,
  StaleDeliveryError,
  TimeoutError,
  TransactionInDoubtError,
  TransactionRolledBackError,
  UnsupportedFeatureError,
} from './message/errors';
export {
  type AmqpValue,
  byte,
  char,
  type Described,
  double,
  float,
  int,
  long,
  short,
  type Typed,
} from './message/typed';
export type { DeliveryOptions, RedeliveryOptions } from './options/consumer-options';
export {
  type DestinationOptions,
  type ExchangeOptions,
  exchange,
  type QueueOptions,
  queue,
  type StreamOptions,
  stream,
  type TopicOptions,
  topic,
} from './options/destinations';
export type { ConnectionFactoryOptions, ReconnectOptions } from './options/factory-options';
export type { TlsOptions } from './options/tls-options';
export type { DeployOptions } from './pool/deploy-options';
export type { ListenerPool, PoolCloseOptions } from './pool/listener-pool';
export type { PoolEvents } from './pool/pool-core';
export type {
  BatchOptions,
  BatchPoolOptions,
  ListenerPoolOptions,
  PoolSubscription,
  RateLimitOptions,
} from './pool/pool-options';
export type { AcknowledgeMode } from './receive/acknowledge/acknowledger';
export type { Message, RetryOptions } from './receive/message';
export { type SelectorValue, selector } from './selector';
export { DecodedSend, type PreparedSend, prepareSend, prepareSendSync } from './send/prepared-send';
export type { MessageOptions, ProducerOptions, SendOptions, SendResult } from './send/send-options';
export type { Browser, BrowserOptions } from './session/browser';
export type { Consumer, ConsumerOptions, ListenerContext, MessageListener, ReceiveOptions } from './session/consumer';
export type { Producer } from './session/producer';
export type { RequestOptions, Requestor, RequestorOptions } from './session/requestor';
export type { Session, SessionOptions } from './session/session';
