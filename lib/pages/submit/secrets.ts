// Keeps passwords and tokens out of what `fill` prints and stores.

import { MASK } from '../../core/secrets/mask.ts'
import { looksLikeToken } from '../live/address.ts'
import type { Asked } from './trace.ts'

/** These hold our own words, in which a short password could stand by chance. */
const FIXED_WORDS = new Set(['status', 'outcome', 'trace', 'method'])
/** These hold what the server said, which may be a key that it has just made. */
const SERVERS_WORDS = new Set(['reason', 'errors', 'warnings', 'found'])

export const isSecret = ({ name, field }: Asked) =>
  field.type === 'password' || /token|secret|passw|api[_-]?key/i.test(name)

const spellingsOf = (text: string) => [
  text,
  JSON.stringify(text).slice(1, -1),
  encodeURIComponent(text),
  new URLSearchParams({ '': text }).toString().slice(1),
]

const withoutTokens = (text: string) => text.replace(/[\w.~=+%-]+/g, (word) => (looksLikeToken(word) ? MASK : word))

export function withoutSecrets<Report extends object>(report: Report, asked: Asked[]): Report {
  const secrets = asked.flatMap((each) =>
    isSecret(each) && typeof each.value !== 'boolean' && each.value ? spellingsOf(String(each.value)) : [],
  )
  return JSON.parse(JSON.stringify(report), (key, value) => {
    if (SERVERS_WORDS.has(key) && Array.isArray(value)) return value.map(withoutTokens)
    if (typeof value !== 'string' || FIXED_WORDS.has(key)) return value
    const clean = secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), value)
    return SERVERS_WORDS.has(key) ? withoutTokens(clean) : clean
  })
}
