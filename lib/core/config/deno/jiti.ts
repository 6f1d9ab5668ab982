// On Deno, a config's imports mean what they mean to Deno: the import map applies, and `npm:`, `jsr:` and URLs work.
// jiti still runs the user's own files, since it gives them our modules and reads them in any encoding.

import { dirname } from 'node:path'
import type { createJiti, JitiOptions } from 'jiti'
import { codeOf, messageOf } from '../../errors.ts'
import { shippedPath } from '../../files/package-root.ts'
import { applyImportMap, type ImportMap, readImportMap } from './import-map.ts'
import { findProjectWith, parseNpmSpecifier, resolveNpm } from './npm.ts'

type Import = (id: string, options?: unknown) => unknown

const HOOK = 'skillwright:deno'

/**
 * jiti has no hook for resolving, so each of the user's files starts by wrapping the two functions through which its
 * compiled form imports. This is added after the cache, which so holds nothing that a change of the map outdates.
 */
const PRELUDE = `"use strict"; [require, jitiImport] = require("${HOOK}")(__filename, require, jitiImport);`

/** The build would turn an import() that it can see into require(). */
const importUnseen = new Function('url', 'return import(url)') as (url: string) => Promise<{ default: Import }>

/** It imports from a module of its own, since Deno gives an npm package, which we may be, only Node's kinds of import. */
async function importNatively(id: string): Promise<unknown> {
  return (await importUnseen('data:text/javascript,export default (id) => import(id)')).default(id)
}

/** A map that cannot be read is no fault of a config that imports nothing through it. */
async function openImportMap(dir: string): Promise<() => ImportMap> {
  try {
    const map = await readImportMap(dir)
    return () => map
  } catch (error) {
    return () => {
      throw error
    }
  }
}

/** A jiti for the config `from`, and the import of a name as that file would make it. */
export async function createDenoJiti(create: typeof createJiti, from: string, options: JitiOptions) {
  const own = options.virtualModules ?? {}
  const configDir = dirname(from)
  const getMap = await openImportMap(configDir)
  // Where Deno will not load a package from a node_modules, jiti compiles it, and must then give CommonJS a default.
  const packages = create(from, { ...options, interopDefault: true })

  function applyMap(specifier: string, importer: string): string {
    if (Object.hasOwn(own, specifier) || specifier.startsWith('node:')) return specifier
    const mapped = applyImportMap(getMap(), specifier, importer) ?? specifier
    const { name = '', path = '' } = parseNpmSpecifier(mapped) ?? {}
    // `npm:skillwright` is the copy that is running, as the bare name is.
    return Object.hasOwn(own, name + path) ? name + path : mapped
  }

  async function importNpm(id: string, importer: string): Promise<unknown> {
    // With a copy in one of these places, Deno might take ours, or pass over the project's.
    if (![importer, shippedPath()].some((place) => findProjectWith(id, place))) {
      try {
        return await importNatively(id)
      } catch (error) {
        if (!/^Could not find .{1,300} node_modules/.test(messageOf(error))) throw error
      }
    }
    return packages.import(resolveNpm(id, importer, configDir))
  }

  async function importFrom(importer: string, specifier: string, withJiti: (id: string) => unknown): Promise<unknown> {
    const id = applyMap(specifier, importer)
    if (id.startsWith('npm:')) return importNpm(id, importer)
    if (/^(jsr|https?):/.test(id)) return importNatively(id)
    try {
      return await withJiti(id)
    } catch (error) {
      const isBareName = /^[@\w]/.test(id) && !id.includes(':')
      if (!isBareName || !codeOf(error)?.endsWith('MODULE_NOT_FOUND')) throw error
      // Only Deno knows what its command line gave it with --import-map or --config.
      return importNatively(id).catch(() => Promise.reject(error))
    }
  }

  function requireFrom(importer: string, specifier: string, withJiti: Import): unknown {
    const id = applyMap(specifier, importer)
    return id.startsWith('npm:') ? packages(resolveNpm(id, importer, configDir)) : withJiti(id)
  }

  const wrap = (importer: string, require: Import, jitiImport: Import): Import[] => [
    Object.assign((id: string) => requireFrom(importer, id, require), require),
    (id, how) => importFrom(importer, id, (resolved) => jitiImport(resolved, how)),
  ]
  const compiler = create(from, options)
  const jiti = create(from, {
    ...options,
    fsCache: false,
    virtualModules: { ...own, [HOOK]: wrap },
    transform: (file) => ({
      code: (file.filename?.includes('/node_modules/') ? '' : PRELUDE) + compiler.transform(file),
    }),
  })
  return { jiti, importFrom }
}
