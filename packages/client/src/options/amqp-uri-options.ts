import { integer, text } from './check';
import {
  asChannelMax,
  asFrameSize,
  asMechanisms,
  asNumber,
  asText,
  asWord,
  connectionNameRule,
  deadline,
  type Vocabulary,
} from './url-option-kinds';

/** RabbitMQ hangs up on an AMQP 1.0 client that asks for less. */
const SHORTEST_HEARTBEAT_SECONDS = 2;

/** The query parameters of RabbitMQ's URI specification, and the spellings that its clients add. They apply to any broker. */
export const amqpUriOptions: Vocabulary = {
  mappings: {
    heartbeat: asNumber(
      'idleTimeoutMs',
      integer(0, 0xffff),
      (seconds) => seconds && Math.max(seconds, SHORTEST_HEARTBEAT_SECONDS) * 1000,
    ),
    connection_timeout: asNumber('connectTimeoutMs', deadline),
    connection_name: asText('connectionName', connectionNameRule),
    auth_mechanism: asMechanisms,
    channel_max: asChannelMax,
    channelMax: asChannelMax,
    frame_max: asFrameSize,
    frameMax: asFrameSize,
    cacertfile: asText('caFile'),
    certfile: asText('certFile'),
    keyfile: asText('keyFile'),
    password: asText('passphrase', text),
    verify: { ...asWord('trustAll', 'verify_peer', 'verify_none'), convert: (word: string) => word === 'verify_none' },
    server_name_indication: asText('servername'),
  },
  tuning: ['fail_if_no_peer_cert', 'depth', 'locale'],
  fixed: { customize_hostname_check: ['https'] },
  waysOut: [],
};
