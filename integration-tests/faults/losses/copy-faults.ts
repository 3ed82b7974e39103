// The moment between a copy's confirmation and the acknowledgement of its original is too short to hit from outside.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import type { SendDiagnostic } from 'rhea-jms';
import type { Setup } from './setup';

let latestSocket: Socket | undefined;
subscribe('net.client.socket', (event) => (latestSocket = (event as { socket: Socket }).socket));

export function cutSocket(): void {
  latestSocket?.destroy();
}

/** Calls `strike` when the broker has confirmed the next retry or dead letter, before the client acts on that. */
export function afterNextCopy({ scratch, effects }: Setup, strike: () => void): Promise<void> {
  return new Promise((resolve) => {
    subscribe('rhea-jms:send:end', function ended(event) {
      const { destination, error } = event as SendDiagnostic;
      if (error !== undefined || destination.name === scratch || destination.name === effects) return;
      unsubscribe('rhea-jms:send:end', ended);
      strike();
      resolve();
    });
  });
}
