export type { Connection } from './connection';
export { ConnectionFactory } from './connection-factory';
export type { Context, ContextOptions } from './context';
export type { AcknowledgeMode } from './jms/acknowledge/acknowledger';
export type { Browser, BrowserOptions } from './jms/browser';
export type { ConnectionEvents } from './jms/connection-core';
export type { Consumer, ConsumerOptions, ListenerContext, MessageListener, ReceiveOptions } from './jms/consumer';
export type {
  BrokerAddress,
  ConnectionDiagnostic,
  DeadLetterDiagnostic,
  PrepareDiagnostic,
  ProcessDiagnostic,
  ReceiveDiagnostic,
  RetryDiagnostic,
  SendDiagnostic,
} from './jms/diagnostics';
export type { Health } from './jms/health';
export type { Message } from './jms/message';
export type { Producer } from './jms/producer';
export type { RequestOptions, Requestor, RequestorOptions } from './jms/requestor';
export { type PreparedSend, prepareSend } from './jms/sending/prepared-send';
export type { MessageOptions, ProducerOptions, SendOptions, SendResult } from './jms/sending/send-options';
export type { Session, SessionOptions } from './jms/session';
export type { ConnectionStats, ConsumerStats, PoolStats } from './jms/stats';
export type { TemporaryQueue, TemporaryTopic } from './jms/temporary';
export type { WaitOptions } from './jms/wait-options';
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
export type { ListenerPool, PoolCloseOptions } from './pool/listener-pool';
export type { PoolEvents } from './pool/pool-core';
export type { BatchOptions, BatchPoolOptions, ListenerPoolOptions, PoolSubscription } from './pool/pool-options';
export { type SelectorValue, selector } from './selector';
