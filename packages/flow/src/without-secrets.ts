/** A limit on the text that is searched. Far less than this is ever shown. */
const MAX_READ_CHARS = 16_000;

/** V8 quotes the text that `JSON.parse` could not read, which is often a message's body. */
const QUOTED_JSON = /(?:Unexpected token '.{1,2}', (?:\.\.\.)?".{0,64}"(?:\.\.\.)?|"[^"]{0,64}") is not valid JSON/gs;
/** As in a JDBC URL or a PostgreSQL connection string. */
const PASSWORD_SETTING = /(password=)(?:'[^']*'|[^\s&;]+)/gi;
/** Punctuation that may follow a URL in a sentence, and is not part of it. */
const CLOSERS = `)]}>"'.,;:`;
/** Error messages, including ours, use these to show the form of a URL. They are not secrets. */
const PLACEHOLDERS = new Set(['host:port', 'user:password@host']);
const HOST_AND_PORT = /^(?:\[[^\]]*\]|[^:@]*)(?::\d*(?:[,;)\]}>"'.:][^@]*)?)?$/;

/** An error's message without the logins and queries of its URLs. */
export function withoutSecrets(message: string): string {
  // Drop a URL that the limit cuts short, because half of a login would not be recognised as one.
  const text =
    message.length > MAX_READ_CHARS ? `${message.slice(0, MAX_READ_CHARS).replace(/\/\/[^/]*$/, '')}…` : message;
  return text
    .replace(QUOTED_JSON, 'The text is not valid JSON')
    .replace(/\S+/g, (word) => (word.includes('/') ? cleanWord(word) : word))
    .replace(PASSWORD_SETTING, '$1***');
}

/** This does not use `URL`, because the URL that an error quotes is often one that could not be parsed. */
function cleanWord(word: string): string {
  let end = word.length;
  while (CLOSERS.includes(word[end - 1] as string)) end--;
  const queryAt = queryIn(word);
  // One word may hold several URLs, as a failover list does.
  const [before, ...urls] = word.slice(0, Math.min(queryAt, end)).split('//');
  // If a password has a "?" in it, the rest of the login looks like a query.
  const loginMayGoOn = word.includes('@', queryAt);
  const cleaned = urls.map((url) => (loginMayGoOn && !url.includes('/') ? '…' : withoutLogin(url)));
  return [before, ...cleaned].join('//') + word.slice(end);
}

/** Where the query or fragment begins. Text with no host has one only if it has an "=", as in `GET /orders?key=1`. */
function queryIn(word: string): number {
  const from = word.indexOf('/');
  const at = from + word.slice(from).search(/[?#]|$/);
  return word.slice(0, at).includes('//') || word.includes('=', at) ? at : word.length;
}

/** `url` is the text after the two slashes. */
function withoutLogin(url: string): string {
  if (PLACEHOLDERS.has(url)) return url;
  const [authority = ''] = url.split('/', 1);
  const isHost = HOST_AND_PORT.test(authority);
  // A password may have an unescaped "@" or "/" in it. But an "@" after a slash belongs to the path, as in /@scope.
  const loginEnd = Math.max(authority.lastIndexOf('@'), ...[...url.matchAll(/[^/]@/g)].map(({ index }) => index + 1));
  if (isHost && !(authority.includes(':') && loginEnd >= 0)) return url;
  if (loginEnd >= 0) return url.slice(loginEnd + 1);
  return url.includes('@') ? url.slice(url.lastIndexOf('@') + 1) : '…';
}
