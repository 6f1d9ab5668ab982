import { dirname, join, relative, resolve } from 'node:path'
import { ancestors, statOf } from '../../../lib/core/files/paths.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { readTextFile } from '../../../lib/core/text/decode.ts'
import { reparseJson } from '../../../lib/core/text/json-syntax.ts'

/** Absolute. `patterns` may each hold one `*`. */
export interface Aliases {
  baseUrl?: string
  paths: { pattern: string; targets: string[] }[]
}

function locateBase(name: string, dir: string): string | undefined {
  const stems = /^[./]/.test(name) ? [resolve(dir, name)] : ancestors(dir).map((up) => join(up, 'node_modules', name))
  return stems
    .flatMap((stem) => [stem, `${stem}.json`, join(stem, 'tsconfig.json')])
    .find((file) => statOf(file)?.isFile())
}

/** The paths of a tsconfig, its bases and its references. A fresh checkout lacks generated bases, so none is fatal. */
export function readAliases(
  file: string,
  root: string,
  report: (problem: string) => void,
  seen = new Set<string>(),
): Aliases {
  if (seen.has(file)) return { paths: [] }
  seen.add(file)
  const { value, fault } = reparseJson(readTextFile(file), true)
  if (fault) report(`${relative(root, file)}:${fault.line} does not parse (${fault.words})`)
  const config = mappingOf(value)
  const names = [
    ...[config.extends].flat().reverse(),
    ...itemsOf(config.references).map((item) => mappingOf(item).path),
  ]
  const others = names.flatMap((name) => {
    if (typeof name !== 'string') return []
    const base = locateBase(name, dirname(file)) ?? locateBase(`./${name}`, dirname(file))
    if (base) return [readAliases(base, root, report, seen)]
    report(`${relative(root, file)} names ${name}, which is missing; the usual aliases stand in for it`)
    return []
  })
  const { baseUrl: given, paths } = mappingOf(config.compilerOptions)
  const baseUrl =
    typeof given === 'string' ? resolve(dirname(file), given) : others.find((other) => other.baseUrl)?.baseUrl
  const declared = Object.entries(mappingOf(paths))
    .map(([pattern, targets]) => ({
      pattern,
      targets: itemsOf(targets).map((target) => resolve(baseUrl ?? dirname(file), String(target))),
    }))
    .sort((a, b) => b.pattern.length - a.pattern.length)
  return { baseUrl, paths: [...declared, ...others.flatMap((other) => other.paths)] }
}

/** The `imports` of a package.json, such as `#app/*`, where they do not depend on conditions. */
export function packageImports(text: string | undefined, dir: string): Aliases {
  const rows = Object.entries(mappingOf(mappingOf(reparseJson(text ?? '{}', true).value).imports))
  return {
    paths: rows.map(([pattern, target]) => ({
      pattern,
      targets: typeof target === 'string' ? [resolve(dir, target)] : [],
    })),
  }
}

export function applyAliases(specifier: string, { paths }: Aliases): string[] {
  return paths.flatMap(({ pattern, targets }) => {
    const [before = '', after] = pattern.split('*')
    if (after === undefined) return pattern === specifier ? targets : []
    if (!specifier.startsWith(before) || !specifier.endsWith(after)) return []
    return targets.map((target) =>
      target.replace('*', () => specifier.slice(before.length, specifier.length - after.length)),
    )
  })
}
