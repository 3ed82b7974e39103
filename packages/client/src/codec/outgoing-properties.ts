import { Code } from './format-codes';
import type { Forwarded } from './forwarded';
import { isRecord } from './json-writer';
import { ABSENT, SectionReader } from './section-reader';
import type { SectionWriter } from './section-writer';
import { Section } from './sections';
import { sortOf, Unencodable, under } from './unencodable';

/** Refuses a Map or an array where a plain object is expected, since their entries would be silently lost. */
export function keysOf(record: unknown): string[] {
  if (typeof record === 'object' && record !== null && isRecord(record)) return Object.keys(record);
  throw new Unencodable(`they must be a plain object, not ${sortOf(record)}`);
}

/** Writes the application properties: those of a forwarded message that `given` does not name, and then `given`. */
export function writeProperties(
  writer: SectionWriter,
  given: Readonly<Record<string, unknown>> | undefined,
  forwarded: Forwarded | undefined,
): void {
  const names = given === undefined ? [] : keysOf(given);
  writer.begin(Section.ApplicationProperties, Code.Map8);
  if (forwarded !== undefined) copyProperties(writer, forwarded, new Set(names));
  for (const name of names) {
    try {
      const value = given?.[name];
      if (value === undefined) continue;
      writer.key(Code.String8, name);
      writer.value(value);
    } catch (error) {
      throw under(name, error);
    }
  }
  writer.end();
}

function copyProperties(writer: SectionWriter, forwarded: Forwarded, overridden: Set<string>): void {
  const { encoded, propertiesAt, conventions, movedProperties = [] } = forwarded;
  for (const [name, value] of movedProperties) {
    if (overridden.has(name)) continue;
    writer.key(Code.String8, name);
    writer.raw(value);
  }
  if (propertiesAt === ABSENT) return;
  const reader = new SectionReader(encoded, propertiesAt);
  reader.begin(Code.Map8);
  while (reader.left > 0) {
    const start = reader.position;
    const name = reader.name(reader.next(), 'a property name');
    reader.skip(reader.next());
    if (overridden.has(name) || conventions.isBrokerProperty?.(name)) continue;
    writer.entry(encoded, start, reader.position);
  }
}
