import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameSplitter } from '../../src/amqp/frame-splitter';
import { PartialDelivery } from '../../src/amqp/partial-delivery';
import { MAX_FRAME_BYTES } from '../../src/amqp/performatives';
import { announcedSize } from '../../src/codec/announced-size';
import { encodeMessage } from '../../src/codec/encode-message';

const size = fc.oneof(
  fc.integer({ min: 8, max: 300 }),
  fc.integer({ min: 8, max: 150_000 }),
  fc.constant(MAX_FRAME_BYTES),
);
const readSize = fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 200_000 }));

test('frames come out whole, however the reads cut them and whichever way they come in', () => {
  const reads = fc.array(fc.tuple(readSize, fc.boolean()));
  const property = fc.property(fc.array(size, { maxLength: 8 }), reads, (sizes, cuts) => {
    const frames = sizes.map((length, n) => Buffer.alloc(length, `frame ${n}`));
    for (const frame of frames) frame.writeUInt32BE(frame.length);
    const stream = Buffer.concat(frames);
    const intact: boolean[] = [];
    const splitter = new FrameSplitter((bytes, start, end) =>
      intact.push(bytes.subarray(start, end).equals(frames[intact.length])),
    );
    for (let at = 0, turn = 0; at < stream.length; turn++) {
      const [length, direct] = cuts[turn % (cuts.length + 1)] ?? [65_536, true];
      const chunk = stream.subarray(at, at + length);
      expect(splitter.room().length).toBeGreaterThan(0);
      const count = direct ? chunk.copy(splitter.room()) : chunk.length;
      if (direct) splitter.filled(count);
      else splitter.push(chunk);
      at += count;
    }
    expect(intact).toEqual(frames.map(() => true));
  });
  fc.assert(property, { numRuns: 60 });
});

test.for([Buffer.alloc(100_000), 'é'.repeat(50_000), { text: 'a'.repeat(100_000) }])(
  "a message's beginning tells its size (%#)",
  (body) => {
    const message = encodeMessage(body, { durable: true, messageId: 'ID:1', properties: { a: 1 } });
    expect(announcedSize(message.subarray(0, 200))).toBe(message.length);
    expect(announcedSize(message.subarray(0, 20))).toBe(0);
  },
);

test.for([
  ['is right', encodeMessage(Buffer.alloc(9000, 'abc'), {})],
  [
    'is too small',
    Buffer.concat([encodeMessage(Buffer.alloc(1500), {}), encodeMessage(Buffer.alloc(7000, 'abc'), {})]),
  ],
  ['is 4 GiB', Buffer.concat([Buffer.from('005375b0ffffffff', 'hex'), Buffer.alloc(9000, 'abc')])],
])('a message is joined from its frames when the size that it announces %s', ([, message]) => {
  const partial = new PartialDelivery(0, 10_000);
  for (let at = 0; at < message.length; at += 1000) partial.add(message.subarray(at, at + 1000));
  expect(partial.whole && partial.bytes().equals(message)).toBe(true);
});
