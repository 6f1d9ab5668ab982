// Recognises the files that exist to hold credentials, by their name or by what they hold.

/** Files that are never shared, whatever they hold. */
const CREDENTIAL_NAME =
  /(?:^|\/)(?:\.env(?:[.-][^/]{1,50})?|\.envrc|\.dev\.vars|[._]netrc|\.pgpass|\.git-credentials|\.?credentials|id_(?:rsa|dsa|ecdsa|ed25519)|master\.key)$|\.env$/i

/** Files that often hold a secret among their settings. */
const SETTINGS_NAME =
  /(?:^|\/)(?:\.npmrc|\.pypirc|\.yarnrc\.yml|\.mcp\.json|auth\.json|(?:settings\.local|local\.settings)\.json|\.?(?:credentials|secrets?)\.(?:json|ya?ml|toml|ini|properties)|(?:service[-_]?account|client_secret|storage[-_]?state)[^/]{0,100}\.json)$|\.(?:tfvars|key|pem)$|cookies?(?:[-_]?jar)?\.(?:txt|json)$|(?:^|\/)\.?(?:secrets|auth)\/[^/.]{1,100}(?:\.[^/]{0,100}json|\.json)$/i

/** `.env.example` is committed so that others can read it. */
const isSample = (path: string) => /\b(?:example|sample|template|dist|defaults)(?:\.env)?$/i.test(path)

export const hasCredentialName = (path: string) => CREDENTIAL_NAME.test(path) && !isSample(path)

/** Whether a file is worth reading for values to mask. */
export const mayHoldSecrets = (path: string) => hasCredentialName(path) || (SETTINGS_NAME.test(path) && !isSample(path))

const hasAll = (text: string, ...patterns: RegExp[]) => patterns.every((pattern) => pattern.test(text))

/** A manual may quote any of these formats, so a file counts only if it is JSON after at most a comment or a fence. */
const isJson = (text: string) => /^\s{0,100}(?:(?:\/\/|```)[^\n]{0,300}\n\s{0,100})?[[{]\s{0,100}[[{"]/.test(text)

const JSON_VALUE = /"value"\s{0,9}:\s{0,9}"[^"]{8}/i

const isCookie = (object: string) =>
  hasAll(object, /"domain"\s{0,9}:/i, /"(?:path|httpOnly|hostOnly|sameSite|secure)"/i, /"name"/i, JSON_VALUE)

/** The format of curl, wget and yt-dlp: domain, subdomains, path, secure, expiry, name and value, after comments. */
function isCookieJar(text: string): boolean {
  const start = text.slice(0, 5000)
  if (!start.includes('\t')) return false
  const row = start.split('\n').find((line) => /^(?:#HttpOnly_|[^#\s])/.test(line))
  return /^\S+\t(?:TRUE|FALSE)\t\/[^\t]*\t(?:TRUE|FALSE)\t\d*\t[^\t]*\t\S/.test(row ?? '')
}

/** Each test gets the file's bytes as Latin-1, without a byte order mark. */
const KINDS: [kind: string, test: (text: string) => boolean][] = [
  [
    'a recording of browser traffic (HAR)',
    (text) =>
      isJson(text) && hasAll(text, /"log"\s{0,9}:/, /"entries"\s{0,9}:\s{0,9}\[\s{0,99}\{/, /"request"\s{0,9}:/),
  ],
  [
    'a saved browser sign-in',
    (text) => isJson(text) && hasAll(text, /"(?:cookies|localStorage)"\s{0,9}:\s{0,9}\[\s{0,99}\{/, JSON_VALUE),
  ],
  ['a file of browser cookies', (text) => isJson(text) && (text.match(/\{[^{}]{40,8000}\}/g) ?? []).some(isCookie)],
  ['a file of browser cookies', isCookieJar],
  ['a file of browser cookies', (text) => text.startsWith('#LWP-Cookies') && text.includes('Set-Cookie3:')],
  [
    "a browser's database of cookies or passwords",
    (text) => text.startsWith('SQLite format 3\0') && /moz_cookies|encrypted_value BLOB|password_value BLOB/.test(text),
  ],
  ['a store of private keys', isKeyStore],
]

/** How binary keys start, in hex: PKCS #12, PKCS #8 or #1, an elliptic curve key, and Java's two stores. */
const KEY_STORE_START =
  /^30(?:8[0-2].{0,4}|[0-7].)(?:02010330|020100(?:30..06|028)|0201010(?:420|430|442))|^(?:feedfeed|cececece)0000000[12]/

function isKeyStore(text: string): boolean {
  return /^[0\xfe\xce]/.test(text) && KEY_STORE_START.test(Buffer.from(text.slice(0, 16), 'latin1').toString('hex'))
}

/** What kind of credential a file is as a whole, in words; `undefined` for any other file. */
export function credentialKind(content: string): string | undefined {
  const text = content.replace(/^(?:\ufeff|\xef\xbb\xbf)/, '')
  return KINDS.find(([, test]) => test(text))?.[0]
}
