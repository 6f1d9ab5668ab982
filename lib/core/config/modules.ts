import { chmodSync, mkdirSync, readdirSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { Jiti } from 'jiti'
import { statOf } from '../files/paths.ts'
import { cacheDir } from '../surroundings.ts'
import { readTextFile } from '../text/decode.ts'
import type { OwnModules } from './load.ts'

/** Per user: a shared temporary folder would let one user plant code for another. */
function openCache(): string | false {
  const dir = join(cacheDir(), 'jiti')
  try {
    mkdirSync(dir, { recursive: true })
    if ((statSync(dir).mode & 0o077) !== 0) makePrivate(dir)
    return dir
  } catch {
    return false
  }
}

/** A config may hold keys, and jiti writes its copies with the default mode. */
function makePrivate(dir: string): void {
  chmodSync(dir, 0o700)
  for (const name of readdirSync(dir)) {
    try {
      chmodSync(join(dir, name), 0o600)
    } catch {
      // Another command has just replaced it, and will see to its mode.
    }
  }
}

/** Imports a user's TypeScript or JavaScript, resolved as the file `from` would. */
export async function importModule(id: string, from: string, modules: OwnModules): Promise<Record<string, unknown>> {
  const own = await modules()
  if (Object.hasOwn(own, id)) return own[id] as Record<string, unknown>
  const cache = openCache()
  const changedAt = () => cache && statOf(cache)?.mtimeMs
  const before = changedAt()
  try {
    return await importWithJiti(id, from, own, cache)
  } catch (error) {
    throw 'Deno' in globalThis ? error : await (await import('./deno/on-node.ts')).explainOnNode(error, from)
  } finally {
    if (cache && changedAt() !== before) makePrivate(cache)
  }
}

async function importWithJiti(id: string, from: string, own: Record<string, unknown>, fsCache: string | false) {
  // jiti's ESM entry loads Babel at once; this one waits for a cache miss.
  const { createJiti } = createRequire(import.meta.url)('jiti') as typeof import('jiti')
  const options = { fsCache, tryNative: false, interopDefault: false, virtualModules: own }
  if (!('Deno' in globalThis)) return evaluate(createJiti(from, options), id)
  const { jiti, importFrom } = await (await import('./deno/jiti.ts')).createDenoJiti(createJiti, from, options)
  // A path is the config itself, or a plugin beside it. Neither is the import map's to change.
  if (id.startsWith('/')) return evaluate(jiti, id)
  const exported = await importFrom(from, id, (name) => (Object.hasOwn(own, name) ? own[name] : evaluate(jiti, name)))
  return exported as Record<string, unknown>
}

async function evaluate(jiti: Jiti, id: string): Promise<Record<string, unknown>> {
  const resolved = jiti.esmResolve(id)
  if (!resolved.startsWith('file:') || resolved.includes('/node_modules/')) return asModule(await jiti.import(id))
  // Left to itself, jiti gives .mjs and .cjs files to the runtime, which knows neither our modules nor UTF-16.
  const filename = (await import('node:url')).fileURLToPath(resolved)
  const text = readTextFile(filename)
  return asModule(await jiti.evalModule(text, { filename, async: true, forceTranspile: true }))
}

/** A CommonJS module's `module.exports` is its default export. */
function asModule(exported: unknown): Record<string, unknown> {
  const record = Object(exported)
  const isEsm = record.__esModule === true || record[Symbol.toStringTag] === 'Module'
  return isEsm ? record : { ...record, default: exported }
}
