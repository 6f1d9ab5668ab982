// Picks the secret values out of an environment or a credential file.

import { existsSync } from 'node:fs'
import { isPlaceholder, looksRandom } from './patterns.ts'

export interface SecretValue {
  /** The variable or key that holds it. */
  name: string
  value: string
  /**
   * `certain` is reason enough to refuse a skill that holds it. `likely` is masked wherever it stands.
   * `ordinary`, such as `postgres`, is a word too, and so is masked only after its name.
   */
  level: 'certain' | 'likely' | 'ordinary'
}

const NAMES_A_SECRET =
  /(?:(?:API|ACCESS|SECRET|PRIVATE)_?KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)|_PASS|_PWD|CREDENTIALS?)(?:_?\d{1,3})?$/

/** These are in `SORT_KEY` and `AUTH_FLOW` too, so the value must decide. */
const MAY_NAME_A_SECRET =
  /(?:^|_)(?:KEY|TOKEN|SECRET|PASS|PASSWORD|PAT|AUTH|AUTHORIZATION|DSN|SALT|COOKIE|WEBHOOK|HEADERS)(?:_|\d|$)/

/** `TOKEN_URL` and `KEY_FILE` are about a secret, and hold none. */
const ABOUT_A_SECRET = /(?:_(?:FILE|PATH|DIR|SOCK|NAME|TYPE|HOST|DOMAIN|ENDPOINT)|(?<!WEBHOOK)_UR[LI])$|^GIT_CONFIG_KEY/

const isSwitch = (value: string) => /^(?:true|false|yes|no|on|off|none|null|\d{1,3})?$/i.test(value)
const isVariable = (value: string) => /^\$(?:\{\w+\}|[A-Z_]+)$/.test(value)
const isPath = (value: string) => /^(?:~|\.{1,2})\//.test(value) || (value.startsWith('/') && existsSync(value))
const isWord = (value: string) => value.length < 8 || /^[A-Z]?[a-z]{1,12}$/.test(value)
const isPlainAddress = (value: string) => /^\w{1,20}:\/\/[^?]*$/.test(value) && !/\w{20}/.test(value)

function password(name: string, value: string): SecretValue {
  return { name, value, level: isWord(value) || isPlaceholder(value) ? 'ordinary' : 'certain' }
}

/** The passwords in addresses and connection strings. People leave a `@` or a `/` in one unescaped. */
function passwordsWithin(text: string): SecretValue[] {
  const inAddresses = text.matchAll(/:\/\/([^\s:/@]{0,100}):(?!\d{1,5}\/)([^\s"']{1,500})@/g)
  const inSettings = text.matchAll(/[;?&](password|pwd|accountkey|token|secret|api_?key|sig)=([^\s;&"']{1,500})/gi)
  return [
    ...[...inAddresses].map(([, user = '', value = '']) => password(isWord(value) ? user : 'a password', value)),
    ...[...inSettings].map(([, name = '', value = '']) => password(name, value)),
  ]
}

/** The secrets that one variable holds. In a credential file, a value needs no telling name to be one. */
function secretsIn(name: string, written: string, inCredentialFile: boolean): SecretValue[] {
  if (isSwitch(written) || isVariable(written) || isPath(written)) return []
  const passwords = passwordsWithin(written)
  if (passwords.length > 0) return passwords
  const value = /\b(?:Bearer|Basic) (\S{8,})/.exec(written)?.[1] ?? written
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, '_').toUpperCase()
  if (NAMES_A_SECRET.test(words)) return [password(name, value)]
  if (MAY_NAME_A_SECRET.test(words) && !ABOUT_A_SECRET.test(words)) {
    if (looksRandom(value)) return [password(name, value)]
    const isName = /^[a-z_.]{1,19}$/i.test(value) || isWord(value) || isPlaceholder(value)
    return [{ name, value, level: isName ? 'ordinary' : 'likely' }]
  }
  if (!inCredentialFile || isWord(value) || isPlainAddress(value)) return []
  return [{ name, value, level: looksRandom(value) && !value.includes(' ') ? 'likely' : 'ordinary' }]
}

export const secretsInEnvironment = (env: Record<string, unknown>): SecretValue[] =>
  Object.entries(env).flatMap(([name, value]) =>
    typeof value === 'string' ? secretsIn(name, value.trim(), false) : [],
  )

/** `name = value` as dotenv, INI, YAML, TOML and JSON write it. A line that is commented out counts too. */
const PAIR =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]{0,20}(?:=|:(?!\/))[ \t]{0,20}(?:"((?:[^"\\\n]|\\.){0,8000})"|'([^'\n]{0,8000})'|([^\s[{][^\r\n]{0,8000}))/g

/** Values that have no name beside them. The first group is the value. */
const UNNAMED: [name: string, pattern: RegExp][] = [
  // A line of a private key, or a file that is one token
  ['a key', /^[ \t]{0,20}([\w+/.-]{32,8000}={0,2})["']?\r?$/gm],
  // .netrc
  ['password', /\bpassword[ \t]{1,20}([^\s=:]\S{0,500})/g],
  // curl's cookies
  ['a cookie', /\t(?:TRUE|FALSE)\t\d{0,20}\t[^\t\n]{0,300}\t(\S{16,8000})/g],
]

/** The secrets in a file. `isCredentialFile` says that it holds little else, as `.env` does. */
export function secretsInFile(text: string, isCredentialFile: boolean): SecretValue[] {
  const paired = [...text.matchAll(PAIR)].flatMap(([, name = '', double, single, bare = '']) => {
    const value = double ?? single ?? bare.split(/[ \t]#/, 1)[0] ?? ''
    // A saved sign-in keeps each cookie under "value".
    if (name === 'value' && value.length >= 16) return [{ name, value, level: 'likely' as const }]
    // A private key on one line is printed on many.
    const lines = value.split('\\n').filter((line) => !line.startsWith('-----'))
    return lines.flatMap((line) => secretsIn(name, line.trim(), isCredentialFile))
  })
  const unnamed = UNNAMED.flatMap(([name, pattern]) =>
    [...text.matchAll(pattern)].map(([, value = '']) => password(name, value)),
  )
  return [...paired, ...unnamed, ...passwordsWithin(text)]
}

/** Whether a file such as `.env` has nothing but lines like `PORT=8080`. */
export const isOnlySettings = (text: string) =>
  text.split('\n').every((line) => /^(?:\w{1,100}=[\w.:/-]{0,100})?$/.test(line.trim())) &&
  secretsInFile(text, true).length === 0
