/** This is far more than is ever shown of a message. */
const MAX_READ_CHARS = 16_000;

/** V8 quotes the text that `JSON.parse` could not read, which is often a message's body. */
const QUOTED_JSON = /(?:Unexpected token '.{1,2}', (?:\.\.\.)?".{0,64}"(?:\.\.\.)?|"[^"]{0,64}") is not valid JSON/gs;
/** As in a JDBC URL or a PostgreSQL connection string. */
const PASSWORD_SETTING = /(password=)(?:'[^']*'|[^\s&;]+)/gi;
/** What ends the sentence or the brackets around a URL. */
const CLOSERS = `)]}>"'.,;:`;
/** How advice, such as this library's, shows the form of a URL. */
const PLACEHOLDERS = new Set(['host:port', 'user:password@host']);
const HOST_AND_PORT = /^(?:\[[^\]]*\]|[^:@]*)(?::\d*(?:[,;)\]}>"'.:][^@]*)?)?$/;

/** An error's message without the logins and queries of its URLs. */
export function withoutSecrets(message: string): string {
  // The last word goes too, since half of a login does not look like one.
  const text =
    message.length > MAX_READ_CHARS ? `${message.slice(0, MAX_READ_CHARS).replace(/\/\/[^/]*$/, '')}…` : message;
  return text
    .replace(QUOTED_JSON, 'The text is not valid JSON')
    .replace(/\S+/g, (word) => (word.includes('/') ? cleanWord(word) : word))
    .replace(PASSWORD_SETTING, '$1***');
}

/** It does not use `URL`, since the one that an error quotes is often the one that could not be parsed. */
function cleanWord(word: string): string {
  let end = word.length;
  while (CLOSERS.includes(word[end - 1] as string)) end--;
  const queryAt = queryIn(word);
  // Several may follow each other, as in a failover list.
  const [before, ...urls] = word.slice(0, Math.min(queryAt, end)).split('//');
  // A password with a "?" in it goes on into what looks like the query.
  const loginMayGoOn = word.includes('@', queryAt);
  const cleaned = urls.map((url) => (loginMayGoOn && !url.includes('/') ? '…' : withoutLogin(url)));
  return [before, ...cleaned].join('//') + word.slice(end);
}

/** Where the query or fragment begins. Without a host it is one only if it sets something, as in `GET /orders?key=1`. */
function queryIn(word: string): number {
  const from = word.indexOf('/');
  const at = from + word.slice(from).search(/[?#]|$/);
  return word.slice(0, at).includes('//') || word.includes('=', at) ? at : word.length;
}

/** `url` begins behind the two slashes. */
function withoutLogin(url: string): string {
  if (PLACEHOLDERS.has(url)) return url;
  const [authority = ''] = url.split('/', 1);
  const isHost = HOST_AND_PORT.test(authority);
  // A password may hold "@" and "/" that nobody has escaped. An "@" that begins a segment is the path's, as in /@scope.
  const loginEnd = Math.max(authority.lastIndexOf('@'), ...[...url.matchAll(/[^/]@/g)].map(({ index }) => index + 1));
  if (isHost && !(authority.includes(':') && loginEnd >= 0)) return url;
  if (loginEnd >= 0) return url.slice(loginEnd + 1);
  return url.includes('@') ? url.slice(url.lastIndexOf('@') + 1) : '…';
}
