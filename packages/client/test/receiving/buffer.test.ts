import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MessageBuffer } from '../../src/receive/buffer';

function filled(...groups) {
  const buffer = new MessageBuffer();
  const entries = groups.map((group, position) => ({ group, position, inBuffer: false }));
  for (const entry of entries) buffer.add(entry);
  return { buffer, entries };
}

function takeAll(buffer) {
  const positions = [];
  for (let first = buffer.first(); first; first = buffer.first()) {
    buffer.remove(first);
    positions.push(first.position);
  }
  return positions;
}

test('a group waits for its failed message, which then has its old place, and other messages flow', () => {
  const { buffer, entries } = filled('a', 'a', undefined, 'b', 'a');
  buffer.hold('a', 'waiting', 1);
  buffer.remove(entries[0]);
  expect([takeAll(buffer), buffer.blocked, buffer.stalled]).toEqual([[2, 3], 2, 2]);
  buffer.add(entries[0]);
  buffer.hold('a', 'waiting', -1);
  expect([takeAll(buffer), buffer.blocked, buffer.stalled]).toEqual([[0, 1, 4], 0, 0]);
});

test('nothing passes a barrier', () => {
  const { buffer } = filled(undefined, 'a');
  buffer.barriers++;
  expect(takeAll(buffer)).toEqual([]);
  buffer.barriers--;
  expect(takeAll(buffer)).toEqual([0, 1]);
});

test('after any steps, the first is the oldest message whose group is free, and the counts are exact', () => {
  const group = fc.constantFrom(undefined, 'a', 'b', 'c');
  const step = fc.tuple(fc.constantFrom('arrive', 'toggle', 'running', 'waiting', 'lift'), group, fc.nat());
  const property = fc.property(fc.array(step, { maxLength: 120, size: 'max' }), (steps) => {
    const { buffer, entries } = filled();
    const holds = [];
    for (const [action, name, pick] of steps) {
      const entry = entries[pick % entries.length];
      if (action === 'arrive') buffer.add(entries[entries.push({ group: name, position: entries.length }) - 1]);
      else if (action === 'toggle') entry && buffer[entry.inBuffer ? 'remove' : 'add'](entry);
      else if (action !== 'lift') buffer.hold(...holds[holds.push([name, action]) - 1], 1);
      else if (holds.length > 0) buffer.hold(...holds.splice(pick % holds.length, 1)[0], -1);

      const inBuffer = entries.filter((each) => each.inBuffer);
      const isHeld = (each, kind) => holds.some(([held, by]) => held && held === each.group && by === (kind ?? by));
      expect(buffer.first()).toBe(inBuffer.find((each) => !isHeld(each)));
      expect(buffer.blocked).toBe(inBuffer.filter((each) => isHeld(each)).length);
      expect(buffer.stalled).toBe(inBuffer.filter((each) => isHeld(each, 'waiting')).length);
    }
  });
  fc.assert(property, { seed: 21, numRuns: 200 });
});
