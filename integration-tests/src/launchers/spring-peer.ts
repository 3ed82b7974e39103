import { accounts } from './accounts';
import { launchJvm } from './jvm';

const RECEIVE_TIMEOUT_MS = 20_000;

export interface SpringMessage {
  readonly order: { id: number; customer: string; items: string[] };
  /** The JMS message type that carries the JSON. Default: 'TEXT'. */
  readonly as?: 'TEXT' | 'BYTES';
  readonly type?: string;
  readonly correlationId?: string;
  readonly properties?: Record<string, string | number | boolean>;
}

/** Starts a JVM with a Spring `JmsTemplate` and the Jackson converter, which speaks Artemis's CORE protocol. */
export async function launchSpringPeer({ host, port }: { host: string; port: number }) {
  const { call, stop } = await launchJvm('spring', 'SpringPeer');
  const on = (destination: string, query = '') => ({
    url: `tcp://${host}:${port}?consumerWindowSize=0${query && `&${query}`}`,
    ...accounts.main,
    destination,
    timeoutMs: RECEIVE_TIMEOUT_MS,
  });
  return {
    stop,
    /** `query` holds options of a CORE URL. */
    send: (destination: string, message: SpringMessage & { topic?: boolean }, query?: string) =>
      call<void>('send', { ...on(destination, query), ...message }),
    receive: (queue: string) => call<SpringMessage | null>('receive', on(queue)),
    request: (queue: string, message: SpringMessage) =>
      call<SpringMessage | null>('request', { ...on(queue), ...message }),
    /** Answers one request with its own order. */
    answer: (queue: string, correlateBy: 'correlationId' | 'messageId') =>
      call<SpringMessage>('answer', { ...on(queue), correlateBy }),
  };
}
