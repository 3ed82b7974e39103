import { typeOfCode } from '../../src/codec/format-codes';

const tellingBytes = [0x00, 0x01, 0x7f, 0xff, ...typeOfCode.keys()];

/** A copy with one edit: bytes changed, cut out or cut off, or an end taken from `other`. */
export function mutate(original, other, below) {
  const bytes = Buffer.from(original);
  const at = below(bytes.length + 1);
  const edits = [
    () => bytes.fill(below(256), at, Math.min(at + 1, bytes.length)),
    () => bytes.fill(tellingBytes[below(tellingBytes.length)], at, Math.min(at + 1, bytes.length)),
    () => bytes.fill(below(2) * 0xff, at, Math.min(at + 4, bytes.length)),
    () => bytes.subarray(0, at),
    () => Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + 1 + below(8))]),
    () => Buffer.concat([bytes.subarray(0, at), other.subarray(below(other.length))]),
  ];
  return edits[below(edits.length)]();
}
