import type { ReceiveDiagnostic } from '../connection/diagnostics';
import type { Incoming } from './incoming';
import { Message, type Receipt } from './message';

/** The message as it stands now, for code that only looks at it. */
export function observe(incoming: Incoming): Message {
  const { link, content, arrivedAt, attempt, left, history } = incoming;
  const number = left === 'failed' ? attempt - 1 : attempt;
  const { runtime, request } = link;
  const receipt: Receipt = {
    runtime,
    source: request.destination,
    subscription: request.subscription?.name,
    content,
    arrivedAt,
    number,
    redelivered: history.returned || number > 1,
  };
  return new Message(receipt);
}

export function diagnosticOf(incoming: Incoming, message = observe(incoming)): ReceiveDiagnostic {
  const { runtime, request } = incoming.link;
  return {
    broker: runtime.broker,
    destination: request.destination,
    subscription: request.subscription?.name,
    message,
  };
}
