// Finds the file that an `npm:` specifier means. A plain import() does not always: started from a folder with a
// package.json, as a checkout of ours has, Deno looks only in the node_modules there and fetches nothing.

import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { UserError } from '../../errors.ts'
import { ancestors, statOf } from '../../files/paths.ts'
import { childEnvironment } from '../../process/environment.ts'
import { sha256 } from '../../sha256.ts'
import { cacheDir } from '../../surroundings.ts'

const MAX_SECONDS = 120

/** The project's files that decide which version is fetched, and from where. */
const PROJECT_FILES = ['deno.lock', '.npmrc']

/** The parts of `npm:NAME@VERSION/PATH`. The version keeps its `@`, and the path its slash. */
export function parseNpmSpecifier(specifier: string): { name: string; version: string; path: string } | undefined {
  const [, name, version = '', path = ''] = /^npm:\/?((?:@[^/@]+\/)?[^/@]+)(@[^/]*)?(\/.*)?$/.exec(specifier) ?? []
  return name === undefined ? undefined : { name, version, path }
}

/** The nearest folder upward whose node_modules has the specifier's package, in any version. */
export function findProjectWith(specifier: string, start: string): string | undefined {
  const name = parseNpmSpecifier(specifier)?.name
  return name && ancestors(start).find((dir) => statOf(join(dir, 'node_modules', name)))
}

/** It waits, since a CommonJS config's require() cannot. */
function runDeno(args: string[], cwd: string) {
  const env = childEnvironment({ NO_COLOR: '1', DENO_NO_UPDATE_CHECK: '1' })
  return spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8', timeout: MAX_SECONDS * 1000 })
}

/** The file in the node_modules of `dir`. It is absent if the package there lacks it, or has another version. */
function resolveInstalled(specifier: string, dir: string): string | undefined {
  const script = 'Deno.stdout.writeSync(new TextEncoder().encode(import.meta.resolve(Deno.args[0])))'
  const { stdout } = runDeno(['eval', '--no-config', '--no-lock', '--node-modules-dir=manual', script, specifier], dir)
  return stdout?.startsWith('file:') ? fileURLToPath(stdout) : undefined
}

/** Has Deno install a package in a folder of our cache, so that nothing is written in the user's project. */
function install(request: string, configDir: string): string {
  const copies = PROJECT_FILES.flatMap((name) => {
    const file = ancestors(configDir)
      .map((dir) => join(dir, name))
      .find((path) => [statOf(configDir)?.uid, process.geteuid?.()].includes(statOf(path)?.uid ?? -1))
    return file ? { name, text: readFileSync(file, 'utf8') } : []
  })
  const dir = join(cacheDir(), 'deno', sha256(JSON.stringify([request, copies])).slice(0, 32))
  // A .npmrc may hold a token.
  mkdirSync(dir, { recursive: true, mode: 0o700 })
  for (const { name, text } of copies) if (!existsSync(join(dir, name))) writeFileSync(join(dir, name), text)
  const flags = ['--quiet', '--no-config', '--lock=deno.lock', '--node-modules-dir=auto']
  const { status, stderr, error } = runDeno(['cache', ...flags, request], dir)
  if (status === 0) return dir
  const reason =
    error?.message ??
    stderr
      .replace(/^error: /, '')
      .split('\n\nStack backtrace')[0]
      ?.trim()
  throw new UserError('config.unreadable', `Deno could not install ${request}: ${reason}`, {
    hint: 'Check its name and version, and that the registry can be reached.',
  })
}

/** The project's own installed copy is taken if its version fits. */
export function resolveNpm(specifier: string, importer: string, configDir: string): string {
  const hint = 'Write npm:NAME@VERSION/PATH, with a path that the package exports. Version and path are optional.'
  const parts = parseNpmSpecifier(specifier)
  if (!parts) throw new UserError('config.unreadable', `${specifier} names no package`, { hint })
  const { name, version, path } = parts
  const project = findProjectWith(specifier, importer)
  const file =
    (project && resolveInstalled(specifier, project)) ??
    resolveInstalled(`npm:${name}${path}`, install(`npm:${name}${version}`, configDir))
  if (file && statOf(file)) return file
  throw new UserError('config.unreadable', `the package ${name} has no module for ${specifier}`, { hint })
}
