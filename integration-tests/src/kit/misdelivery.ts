import { decodeValue } from '../../../packages/client/src/codec/value';
import { HEADER_BYTES, rewriting } from './rewriting';

/** What Artemis has been seen to do to a delivery, given that of the message before it. */
const misdeliveries = {
  emptied: () => Buffer.alloc(0),
  merged: (payload: Buffer, previous: Buffer) => Buffer.concat([previous, payload]),
  dropped: () => undefined,
};

export type Misdelivery = keyof typeof misdeliveries;

/** A proxy that spoils the next delivery of each message `{ n }` in `plan`. The real race is too rare for a quick test. */
export function misdelivering(broker: { port: number; url: string }, plan: Map<number, Misdelivery>) {
  let previous: Buffer | undefined;
  function spoiled(frame: Buffer): Buffer {
    const n = Number(/\{"n":(\d+)\}/.exec(frame.toString('latin1'))?.[1]);
    if (Number.isNaN(n)) return frame;
    const { end } = decodeValue(frame, HEADER_BYTES);
    const [how, original] = [plan.get(n), frame.subarray(end)];
    const payload = how ? misdeliveries[how](original, previous ?? original) : original;
    plan.delete(n);
    previous = original;
    if (payload === undefined) return Buffer.alloc(0);
    const result = Buffer.concat([frame.subarray(0, end), payload]);
    result.writeUInt32BE(result.length);
    return result;
  }
  return rewriting(broker, spoiled);
}
