// Keeps secrets out of what is made to be shared: reports, stored runs, recordings and page models.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Config } from '../../../hooks/config.ts'
import type { HookContext, Secrets } from '../../../hooks/plugin.ts'
import { statOf } from '../files/paths.ts'
import { listFiles, listFilesSync, TOOL_FOLDERS, type WalkedFile, type WalkOptions } from '../files/walk.ts'
import { environment } from '../surroundings.ts'
import { decodeText, isBinary, warnUnlessUnicode } from '../text/decode.ts'
import { type Content, contentsOf, readingsOf } from './contents.ts'
import { credentialKind, hasCredentialName, mayHoldSecrets } from './credential-files.ts'
import { type KnownSpans, searchFor } from './known.ts'
import { MASK } from './mask.ts'
import { isExcused, type Span, secretSpans } from './patterns.ts'
import { isOnlySettings, type SecretValue, secretsInEnvironment, secretsInFile } from './values.ts'

const MAX_DEPTH = 4
const MAX_CREDENTIAL_BYTES = 2 ** 18
const SKIPPED_FOLDERS = [...TOOL_FOLDERS, '.venv', 'venv', 'vendor', 'target']

/** A walk for the files whose names say that they may hold secrets. */
const CREDENTIAL_FILES: WalkOptions = {
  skip: SKIPPED_FOLDERS,
  depth: MAX_DEPTH,
  choose: (dir, entries) => entries.filter((entry) => entry.isDirectory() || mayHoldSecrets(join(dir, entry.name))),
  // What we cannot list, an agent that runs as the same user cannot list either.
  onUnreadable() {},
}

function readCredentialFile(file: string): string {
  const stats = statOf(file)
  if (!stats?.isFile() || stats.size > MAX_CREDENTIAL_BYTES) return ''
  try {
    const decoded = decodeText(readFileSync(file))
    // Without its zeros, UTF-16 with no byte order mark reads as ASCII, and its secrets are masked all the same.
    if (isBinary(decoded)) return decoded.text.replaceAll('\0', '')
    warnUnlessUnicode(file, decoded)
    return decoded.text
  } catch {
    return ''
  }
}

function maskSpans(text: string, spans: Span[]): string {
  let masked = ''
  let at = 0
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start > at || at === 0) masked += text.slice(at, start) + MASK
    at = Math.max(at, end)
  }
  return masked + text.slice(at)
}

/** A command's secrets, with what only the product's own code needs. */
export interface KnownSecrets extends Secrets {
  /** The values in a text that are secret beyond doubt: the environment or a credential file calls them so. */
  findCertain(text: string): { kind: string; start: number }[]
  /** `learn` for a folder, without blocking the event loop while it is searched. */
  learnFolder(dir: string): Promise<void>
}

function createSecrets(root: string): KnownSecrets {
  const values = new Map<string, SecretValue>()
  let search: KnownSpans | undefined
  let hasReadRoot = false

  function add(found: SecretValue[]): void {
    for (const secret of found) {
      const key = secret.level === 'ordinary' ? `${secret.name}=${secret.value}` : secret.value
      if ([secret.level, 'certain'].includes(values.get(key)?.level ?? '')) continue
      values.set(key, secret)
      search = undefined
    }
  }
  function addFromFiles(dir: string, files: WalkedFile[]): void {
    for (const { path } of files) {
      const text = readCredentialFile(join(dir, path))
      // Certificates are kept under that name too.
      if (!path.endsWith('.pem') || text.includes('PRIVATE KEY')) add(secretsInFile(text, hasCredentialName(path)))
    }
  }
  function learn({ dir, env = {} }: Parameters<Secrets['learn']>[0]): void {
    add(secretsInEnvironment(env))
    if (dir !== undefined) addFromFiles(dir, listFilesSync(dir, CREDENTIAL_FILES))
  }
  function findKnown(text: string) {
    // Not before it is needed, since most commands share nothing.
    if (!hasReadRoot) learn({ dir: root })
    hasReadRoot = true
    search ??= searchFor([...values.values()])
    return search(text)
  }
  const spansIn = (text: string) => [...findKnown(text), ...secretSpans(text)]
  const maskText = (text: string) => maskSpans(text, spansIn(text))

  function mask<T>(value: T): T {
    if (typeof value === 'string') return maskText(value) as T
    if (Array.isArray(value)) return value.map(mask) as T
    if (typeof value !== 'object' || value === null) return value
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [maskText(key), mask(inner)])) as T
  }

  const isCredential = (content: Content) =>
    hasCredentialName(content.member) || readingsOf(content).some((text) => credentialKind(text) !== undefined)
  const holdsSecret = (content: Content) => readingsOf(content).some((text) => spansIn(text).length > 0)

  return {
    findCertain: (text) =>
      findKnown(text)
        .filter(({ secret, start }) => secret.level === 'certain' && !isExcused(text, start))
        .map(({ secret, start }) => ({ kind: `the value of ${secret.name}`, start })),
    mask,
    learn,
    learnFolder: async (dir) => addFromFiles(dir, await listFiles(dir, CREDENTIAL_FILES)),
    maskFile(path, given) {
      const bytes = Buffer.from(given.buffer, given.byteOffset, given.length)
      if (hasCredentialName(path) && !isOnlySettings(bytes.toString())) return undefined
      for (const content of contentsOf(bytes)) {
        if (isCredential(content)) return undefined
        if (!holdsSecret(content)) continue
        // A mask would break a binary file or an archive.
        return bytes.includes(0) ? undefined : Buffer.from(maskText(content.text), 'latin1')
      }
      return given
    },
  }
}

const byCommand = new WeakMap<Config, KnownSecrets>()

/** The secrets that this command knows of. It starts with the environment's, the config's and the project's. */
export function secretsOf({ config, root }: Pick<HookContext, 'config' | 'root'>): KnownSecrets {
  const known = byCommand.get(config)
  if (known) return known
  const secrets = createSecrets(root)
  secrets.learn({ env: environment() })
  for (const key of Object.values(config.skills.apiKeys)) secrets.learn({ env: { apiKey: key } })
  byCommand.set(config, secrets)
  return secrets
}
