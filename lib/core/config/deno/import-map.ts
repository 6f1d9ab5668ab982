// The import map of the project that a config belongs to. Deno's own cannot be used: it takes the deno.json nearest to
// the script that it was started with, which is ours.

import { dirname, join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { messageOf, UserError } from '../../errors.ts'
import { ancestors, statOf } from '../../files/paths.ts'
import { mappingOf } from '../../mapping.ts'
import { readTextFile } from '../../text/decode.ts'
import { parseJson } from '../../text/json.ts'
import { checkOwner } from '../owner.ts'

interface Entry {
  /** The start of the URLs of the files that it applies to. It is empty for one of `imports`. */
  scope: string
  key: string
  target: string
}

/** Its entries are in the order in which they are tried. */
export type ImportMap = Entry[]

export const denoConfigIn = (dir: string) =>
  ['deno.json', 'deno.jsonc'].map((name) => join(dir, name)).find((file) => statOf(file)?.isFile())

/** A specifier that is a path becomes a URL, so that two spellings of one file are the same. */
const normalize = (specifier: string, base: URL) =>
  /^\.{0,2}\//.test(specifier) ? new URL(specifier, base).href : specifier

async function readMapping(file: string, configDir: string): Promise<Record<string, unknown>> {
  // It decides which code a config runs, so a stranger's is refused as their config would be.
  if (statOf(file)) await checkOwner(file, configDir)
  try {
    return mappingOf(await parseJson(readTextFile(file)))
  } catch (cause) {
    throw new UserError('config.unreadable', `its import map ${file} cannot be read: ${messageOf(cause)}`, {
      hint: 'Fix that file. "importMap" in a deno.json is the path of a local file, from the folder of the deno.json.',
      cause,
    })
  }
}

function entriesIn({ imports, scopes }: Record<string, unknown>, file: string): Entry[] {
  const base = pathToFileURL(file)
  const scoped = Object.entries(mappingOf(scopes)).map(([scope, table]) => [new URL(scope, base).href, table] as const)
  return [...scoped, ['', imports] as const]
    .flatMap(([scope, table]) =>
      Object.entries(mappingOf(table)).flatMap(([key, target]) =>
        typeof target === 'string' ? { scope, key: normalize(key, base), target: normalize(target, base) } : [],
      ),
    )
    .sort((a, b) => b.scope.length - a.scope.length || b.key.length - a.key.length)
}

/** The map of the nearest deno.json, and then that of the workspace around it. */
export async function readImportMap(configDir: string): Promise<ImportMap> {
  const map: ImportMap = []
  for (const [index, file] of ancestors(configDir)
    .flatMap((dir) => denoConfigIn(dir) ?? [])
    .entries()) {
    const settings = await readMapping(file, configDir)
    if (index > 0 && !settings.workspace) continue
    // Deno ignores importMap beside either of these.
    if (typeof settings.importMap === 'string' && !settings.imports && !settings.scopes) {
      const mapFile = resolve(dirname(file), settings.importMap)
      map.push(...entriesIn(await readMapping(mapFile, configDir), mapFile))
    } else map.push(...entriesIn(settings, file))
    if (settings.workspace) break
  }
  return map
}

/** What the map makes of a specifier in the file `importer`. It is absent if no entry applies. */
export function applyImportMap(map: ImportMap, specifier: string, importer: string): string | undefined {
  const from = pathToFileURL(importer)
  const wanted = normalize(specifier, from)
  for (const { scope, key, target } of map) {
    const isInScope = scope === '' || scope === from.href || (scope.endsWith('/') && from.href.startsWith(scope))
    if (!isInScope) continue
    if (wanted === key) return target
    // In Deno, an entry for a package serves the paths within it too.
    const isPrefix = key.endsWith('/') || (/^(npm|jsr):/.test(target) && wanted[key.length] === '/')
    if (isPrefix && wanted.startsWith(key)) return target + wanted.slice(key.length)
  }
  return undefined
}
