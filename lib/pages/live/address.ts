// The route and the address of a page that is known only by where it runs.

import { decoded } from '../app/routes.ts'

const RECORD_ID = /^(\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{16,})$/i
const SECRET_NAME = /token|secret|passw|nonce|csrf|xsrf|session|^sid$|api_?key|^key$|^sig(nature)?$|auth(?!or)|^code$/i

/** A long run of letters and digits, such as the key in a link that resets a password. */
export const looksLikeToken = (text: string) =>
  /^[\w.~=+%-]{24,}$/.test(text) && /\d/.test(text) && /[\da-z]{16}/i.test(text)

export const isSecretName = (name: string) => SECRET_NAME.test(name)

/** A record's id becomes a part that varies, so that the skill serves every such record. */
export function routeOf({ pathname, hash }: URL): string {
  const isHashed = /^#!?\//.test(hash)
  const path = isHashed ? hash.replace(/^#!?/, '').replace(/\?.*/s, '') : pathname
  let count = 0
  const parts = path.split('/').map((part) => {
    if (!RECORD_ID.test(part) && !looksLikeToken(part)) return part.replace(/(?:%[89a-f][\da-f])+|%20/gi, decoded)
    count++
    return count === 1 ? ':id' : `:id${count}`
  })
  return `${isHashed ? '/#' : ''}${parts.join('/')}`
}

/** An address without its origin, and without the parts of its query that may be secret. */
export function publicAddress(url: URL): string {
  const isPublic = (pair: string) => {
    const [name = '', value = ''] = pair.split('=')
    return !isSecretName(name) && !looksLikeToken(value)
  }
  const query = url.search.slice(1).split('&').filter(isPublic).join('&')
  const withoutTokens = (path: string) =>
    path
      .split('/')
      .map((part) => (looksLikeToken(part) ? ':token' : part))
      .join('/')
  const hash = /^#[^?=]*(?=\?|$)/.exec(url.hash)?.[0] ?? ''
  return `${withoutTokens(url.pathname)}${query && `?${query}`}${withoutTokens(hash)}`
}
