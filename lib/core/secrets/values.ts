// Picks the secret values out of an environment or a credential file.

import { existsSync } from 'node:fs'
import { isPlaceholder } from './patterns.ts'

export interface SecretValue {
  /** The variable or key that holds it. */
  name: string
  value: string
  /** A value such as `postgres` is also an ordinary word, so it is a secret only after its name. */
  isOrdinary: boolean
}

const SECRET_WORD =
  /(?:^|_)(?:(?:API|ACCESS|SECRET|PRIVATE)?KEY|(?:AUTH|ACCESS)?TOKEN|SECRET|PASS|PAT|CREDENTIALS?|AUTH|AUTHORIZATION|DSN|SALT|COOKIE|WEBHOOK|HEADERS)(?:_|\d|$)|_PWD$|PASS(?:WORD|WD|PHRASE)/

/** `TOKEN_URL` and `KEY_FILE` are about a secret, and hold none. */
const ABOUT_A_SECRET = /(?:_(?:FILE|PATH|DIR|SOCK|NAME|TYPE|HOST|DOMAIN|ENDPOINT)|(?<!WEBHOOK)_UR[LI])$|^GIT_CONFIG_KEY/

export function isSecretName(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, '_').toUpperCase()
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words)
}

const isSwitch = (value: string) => /^(?:true|false|yes|no|on|off|none|null|\d{1,3}|\$\{?\w+\}?)?$/i.test(value)
const isPath = (value: string) => /^(?:~|\.{1,2})\//.test(value) || (value.startsWith('/') && existsSync(value))
const isWord = (value: string) => value.length < 8 || /^[A-Z]?[a-z]{1,12}$/.test(value)

function passwordsInAddresses(name: string, text: string): SecretValue[] {
  return [...text.matchAll(/:\/\/([^\s:/@]{0,100}):([^\s/@]{1,500})@/g)].map(([, user = '', value = '']) =>
    isWord(value) ? { name: user, value, isOrdinary: true } : { name, value, isOrdinary: false },
  )
}

/** The secrets that one variable holds. In a credential file, a value needs no telling name to be one. */
function secretsIn(name: string, value: string, inCredentialFile: boolean): SecretValue[] {
  if (isSwitch(value) || isPath(value)) return []
  const passwords = passwordsInAddresses(name, value)
  if (passwords.length > 0) return passwords
  if (isSecretName(name)) {
    const token = /\b(?:Bearer|Basic) (\S{8,})/.exec(value)?.[1] ?? value
    return [{ name, value: token, isOrdinary: isWord(token) || isPlaceholder(token) }]
  }
  const isPlainAddress = /^\w{1,20}:\/\/[^?]*$/.test(value) && !/\w{20}/.test(value)
  if (!inCredentialFile || isWord(value) || isPlainAddress) return []
  return [{ name, value, isOrdinary: value.length < 16 || value.includes(' ') || isPlaceholder(value) }]
}

export const secretsInEnvironment = (env: Record<string, unknown>): SecretValue[] =>
  Object.entries(env).flatMap(([name, value]) =>
    typeof value === 'string' ? secretsIn(name, value.trim(), false) : [],
  )

/** `name = value` as dotenv, INI, YAML, TOML and JSON write it. A line that is commented out counts too. */
const PAIR =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]{0,20}[=:](?!\/)[ \t]{0,20}(?:"((?:[^"\\\n]|\\.){0,8000})"|'([^'\n]{0,8000})'|([^\s[{][^\r\n]{0,8000}))/g

/** A line of a private key, a file that is one token, or .netrc's `password x`. */
const BARE = /^[ \t]{0,20}([\w+/.-]{32,8000}={0,2})["']?\r?$|\bpassword[ \t]{1,20}([^\s=:]\S{0,500})/gm

/** The secrets in a file. `isCredentialFile` says that it holds little else, as `.env` does. */
export function secretsInFile(text: string, isCredentialFile: boolean): SecretValue[] {
  const paired = [...text.matchAll(PAIR)].flatMap(([, name = '', double, single, bare = '']) => {
    const value = double ?? single ?? bare.split(/[ \t]#/, 1)[0] ?? ''
    // A private key on one line is printed on many.
    const lines = value.split('\\n').filter((line) => !line.startsWith('-----'))
    // A saved sign-in keeps each cookie under "value".
    return lines.flatMap((line) => secretsIn(name, line.trim(), isCredentialFile || name === 'value'))
  })
  const bare = [...text.matchAll(BARE)].flatMap(([, token, password]) =>
    secretsIn('password', token ?? password ?? '', true),
  )
  return [...paired, ...bare, ...passwordsInAddresses('password', text)]
}
