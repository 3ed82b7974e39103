import { deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { plainReading } from '../../src/codec/conventions';
import { decodeMessage } from '../../src/codec/decode-message';
import { encodeMessage } from '../../src/codec/encode-message';
import { data, jmsType, labelled, received, refusal, sectionsByRhea, value } from './wire';

const read = (format, ...sections) =>
  decodeMessage(Buffer.concat(sections), 'auto', { ...plainReading, format, maxBodyBytes: 1000 });

describe('a format', () => {
  test.each([
    [[data('{"a":"é"}')]],
    [[data('{"a":'), data('"é"}')]],
    [[value('{"a":"é"}')]],
    [[value(Buffer.from('{"a":"é"}'))]],
    [[jmsType(3), labelled('application/octet-stream', 'binary'), data('{"a":"é"}')]],
    [[labelled('text/plain; charset=iso-8859-1'), data(Buffer.from('{"a":"é"}', 'latin1'))]],
    [[labelled('application/json', 'GZIP'), data(gzipSync('{"a":"é"}'))]],
    [[labelled('text/plain', 'gzip:ISO-8859-1'), data(gzipSync(Buffer.from('{"a":"é"}', 'latin1')))]],
    [[labelled('application/json', 'deflate, UTF-8'), data(deflateSync('{"a":"é"}'))]],
  ])('reads a body whatever its label (%#)', (sections) => {
    expect(read('json', ...sections)).toMatchObject({ kind: 'json', body: { a: 'é' } });
    expect(read('json', ...sections).text()).toBe('{"a":"é"}');
    expect(read('text', ...sections)).toMatchObject({ kind: 'text', body: '{"a":"é"}' });
  });

  test("'bytes' undoes nothing, and no format parses what is only labelled JSON", () => {
    expect(read('bytes', labelled('text/plain', 'gzip'), data(gzipSync('a'))).body).toEqual(gzipSync('a'));
    expect(read('bytes', value('é')).body).toEqual(Buffer.from('é'));
    expect(read('text', labelled('application/json'), data('{')).body).toBe('{');
  });

  test('reads no body as empty', () => {
    expect(['json', 'text', 'bytes'].map((format) => read(format, value(null)).body)).toEqual([null, '', Buffer.of()]);
  });

  test.each([
    ['json', [data('{')], 'not valid JSON'],
    ['text', [data(Buffer.of(0xff))], 'not text in utf-8'],
    ['text', [labelled('text/plain', 'gzip'), data('a')], 'says gzip'],
    ['text', [labelled('text/plain', 'gzip'), data(gzipSync('a'.repeat(1001)))], 'larger than maxMessageBytes'],
    ['bytes', [value(new Map([['a', 1]]))], 'an AMQP map'],
  ])("'%s' finds a body unreadable that does not fit (%#)", (format, sections, reason) => {
    expect(refusal(() => read(format, ...sections))).toContain(reason);
  });

  test.each(['json', 'text', 'bytes'])("'%s' sends a string, and forwards one, as data", (format) => {
    for (const body of ['1', received(value('1'))]) {
      const sections = sectionsByRhea(encodeMessage(body, { format }));
      const expected = format === 'json' && body === '1' ? '"1"' : '1';
      expect([String(sections.get(0x75).value), sections.has(0x77)]).toEqual([expected, false]);
    }
  });

  test.each([
    [{ a: 1 }, { format: 'text' }, "the format 'text' takes a string"],
    [new Map(), { format: 'json' }, 'JSON cannot hold'],
    [undefined, { format: 'json' }, 'JSON cannot hold undefined'],
    ['é', { format: 'text', contentType: 'text/plain; charset=utf-16' }, 'sent in UTF-8'],
    [received(value(new Map())), { format: 'json' }, 'a map message cannot be forwarded'],
  ])('refuses to send what its readers would misread (%#)', (body, headers, reason) => {
    expect(refusal(() => encodeMessage(body, headers))).toContain(reason);
  });
});
