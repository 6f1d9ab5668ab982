import { UserError } from '../../core/errors.ts'

export const PASSWORD_VARIABLE = 'SKILLWRIGHT_QUEUE_PASSWORD'

const isRedisUrl = ({ protocol, hostname, pathname, search, hash }: URL) =>
  /^rediss?:$/.test(protocol) && hostname !== '' && /^(\/\d*)?$/.test(pathname) && search + hash === ''

function decode(part: string): string | undefined {
  try {
    return decodeURIComponent(part)
  } catch {
    return undefined
  }
}

/** Checks the value of --queue, and takes its password out. The error does not quote it, since it may hold one. */
export function splitPassword(value: string): { value: string; env: Record<string, string> } {
  const url = URL.canParse(value) ? new URL(value) : undefined
  const password = url && decode(url.password)
  if (!url || !isRedisUrl(url) || password === undefined || decode(url.username) === undefined) {
    throw new UserError('usage', '--queue is not the address of a Redis server', {
      hint: `Write redis://[USER@]HOST[:PORT][/DATABASE], or rediss:// for TLS. A password goes in ${PASSWORD_VARIABLE}.`,
    })
  }
  if (password === '') return { value, env: {} }
  url.password = ''
  return { value: url.href, env: { [PASSWORD_VARIABLE]: password } }
}

/** What ioredis needs to reach the server. */
export function clientOptionsOf(address: string, password: string | undefined) {
  const { protocol, hostname, port, pathname, username } = new URL(address)
  const host = hostname.replace(/^\[|\]$/g, '')
  return {
    host,
    port: Number(port || 6379),
    db: Number(pathname.slice(1)),
    ...(username && { username: decodeURIComponent(username) }),
    ...(password && { password }),
    ...(protocol === 'rediss:' && { tls: {} }),
  }
}
