import { Code } from './format-codes';
import { isBinary, isText, SectionReader } from './section-reader';
import { Section } from './sections';

/**
 * How long a message says that it is, up to the end of its first bytes or text body, judging by its beginning. It is
 * only a hint: 0 where the beginning does not tell, and more sections may follow.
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
