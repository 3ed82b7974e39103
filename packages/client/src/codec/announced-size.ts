import { Code } from './format-codes';
import { isBinary, isText, SectionReader } from './section-reader';
import { Section } from './sections';

/**
 * Estimates a message's size from its first bytes, up to the end of its first binary or text body section. It is only a
 * hint, since more sections may follow. Returns 0 if the first bytes do not show the size.
 */
export function announcedSize(beginning: Buffer): number {
  const reader = new SectionReader(beginning, 0);
  try {
    while (reader.section() < Section.Data) {
      const container = reader.uint8();
      if (container !== Code.List0 && container !== Code.Null) reader.take(reader.size(container));
    }
    const code = reader.uint8();
    return isBinary(code) || isText(code) ? reader.size(code) + reader.position : 0;
  } catch {
    // Decoding the whole message reports a fault, if there is one.
    return 0;
  }
}
