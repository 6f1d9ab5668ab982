import { mkdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { decodeText } from '../text.ts'
import type { OwnModules } from './load.ts'

/** Per user: a shared temporary folder would let one user plant code for another. */
function cacheDir(): string | false {
  const dir = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'skillwright', 'jiti')
  try {
    mkdirSync(dir, { recursive: true })
    return dir
  } catch {
    return false
  }
}

/** Imports a user's TypeScript or JavaScript, resolved as the file `from` would. */
export async function importModule(id: string, from: string, modules: OwnModules): Promise<Record<string, unknown>> {
  const own = await modules()
  if (Object.hasOwn(own, id)) return own[id] as Record<string, unknown>
  // jiti's ESM entry loads Babel at once; this one waits for a cache miss.
  const { createJiti } = createRequire(import.meta.url)('jiti') as typeof import('jiti')
  const jiti = createJiti(from, { fsCache: cacheDir(), tryNative: false, interopDefault: false, virtualModules: own })
  const resolved = jiti.esmResolve(id)
  if (!resolved.startsWith('file:') || resolved.includes('/node_modules/')) return asModule(await jiti.import(id))
  // Left to itself, jiti gives .mjs and .cjs files to the runtime, which knows neither our modules nor UTF-16.
  const filename = (await import('node:url')).fileURLToPath(resolved)
  const { text } = decodeText(readFileSync(filename))
  return asModule(await jiti.evalModule(text, { filename, async: true, forceTranspile: true }))
}

/** A CommonJS module's `module.exports` is its default export. */
function asModule(exported: unknown): Record<string, unknown> {
  const record = Object(exported)
  const isEsm = record.__esModule === true || record[Symbol.toStringTag] === 'Module'
  return isEsm ? record : { ...record, default: exported }
}
