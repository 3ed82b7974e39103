import { channels, type SendDiagnostic } from '../connection/diagnostics';
import type { Runtime } from '../connection/runtime';
import type { MessageOptions, SendResult } from './send-options';

export function isObserved(): boolean {
  return channels.sendStart.hasSubscribers || channels.sendEnd.hasSubscribers;
}

/** Publishes the start and end of a send. `send` gets the properties, including any that subscribers have added. */
export async function observed(
  { broker }: Runtime,
  { destination, messageId }: SendResult,
  correlationId: string | undefined,
  properties: MessageOptions['properties'],
  send: (properties: SendDiagnostic['properties']) => Promise<SendResult>,
): Promise<SendResult> {
  const diagnostic: SendDiagnostic = { broker, destination, messageId, correlationId, properties: { ...properties } };
  channels.sendStart.publish(diagnostic);
  try {
    return await send(diagnostic.properties);
  } catch (error) {
    diagnostic.error = error;
    throw error;
  } finally {
    channels.sendEnd.publish(diagnostic);
  }
}
