import { dirname, join } from 'node:path'
import type { Statement } from '@babel/types'
import type { ImportSearch } from '../../../hooks/page.ts'
import { unique } from '../../../lib/core/lists.ts'
import { walk } from '../parsers/script.ts'
import { type App, withParsers } from './app.ts'
import { findTemplate, TEMPLATE_FILE, templateNamesIn } from './templates.ts'

const NO_CODE = /\.(css|s[ac]ss|less|svg|png|jpe?g|gif|webp|ico|avif|bmp|mp[34]|webm|wav|woff2?|[ot]tf|wasm|md)$/

/** A Python module's file. `name` may start with dots, for one relative to `from`. */
export function findModule(name: string, from: string, app: App): string | undefined {
  const dots = /^\.*/.exec(name)?.[0].length ?? 0
  const path = name.slice(dots).replaceAll('.', '/')
  const upward = dirname(from)
    .split('/')
    .map((_, index, parts) => parts.slice(0, index + 1).join('/'))
  const bases = dots > 0 ? [join(dirname(from), '../'.repeat(dots - 1))] : ['.', ...upward]
  return bases.flatMap((base) => [`${join(base, path)}.py`, join(base, path, '__init__.py')]).find(app.has)
}

/** The dotted name of something in a Python module, which may itself be only dots. */
export const nameWithin = (module: string, name: string) => (module.endsWith('.') ? module + name : `${module}.${name}`)

function pythonImports(file: string, text: string, app: App): (string | undefined)[] {
  const statements = [...text.matchAll(/^[ \t]*(?:from ([\w.]+) import[ (]+([\w, ]*)|import ([\w.]+))/gm)]
  return statements.flatMap(([, from, names = '', plain = '']) => {
    const module = from ?? plain
    const inner = (names.match(/\w+/g) ?? []).map((name) => nameWithin(module, name))
    return [...inner, module].map((name) => findModule(name, file, app))
  })
}

/** What a file imports, with the names that it takes; none for all. */
function specifiersIn(body: Statement[]): { specifier: string; names?: string[] }[] {
  const found: { specifier: string; names?: string[] }[] = []
  walk(body, (node) => {
    if (node.type === 'ImportDeclaration') {
      const names = node.specifiers.flatMap((item) =>
        item.type === 'ImportSpecifier' && item.imported.type === 'Identifier' ? [item.imported.name] : [],
      )
      found.push({ specifier: node.source.value, names: names.length === node.specifiers.length ? names : undefined })
    } else if ((node.type === 'ExportAllDeclaration' || node.type === 'ExportNamedDeclaration') && node.source) {
      found.push({ specifier: node.source.value })
    } else if (node.type === 'CallExpression' && node.arguments[0]?.type === 'StringLiteral') {
      if (node.callee.type === 'Import' || (node.callee.type === 'Identifier' && node.callee.name === 'require'))
        found.push({ specifier: node.arguments[0].value })
    } else if (node.type === 'ObjectProperty' && node.value.type === 'StringLiteral') {
      const isTemplate = node.key.type === 'Identifier' && node.key.name === 'templateUrl'
      if (isTemplate) found.push({ specifier: `./${node.value.value}` })
    }
  })
  return found
}

/** The files behind a barrel that these names come from, so that its other hundred exports stay out of a slice. */
function throughBarrel(file: string, names: string[] | undefined, app: App, seen: string[] = []): string[] {
  if (!names || seen.includes(file) || !/(^|\/)index\.[jt]sx?$/.test(file)) return [file]
  const body = app.source(file)?.body ?? []
  const passes = body.filter((node) => node.type === 'ExportAllDeclaration' || node.type === 'ExportNamedDeclaration')
  const isBarrel = body.length > 0 && passes.length === body.length && passes.every((node) => node.source)
  if (!isBarrel) return [file]
  return passes.flatMap((node) => {
    const target = app.resolve(node.source?.value ?? '', file)
    if (target === undefined) return []
    if (node.type === 'ExportNamedDeclaration') {
      const isWanted = node.specifiers.some(({ exported }) => 'name' in exported && names.includes(exported.name))
      return isWanted ? [target] : []
    }
    const words = new Set(app.read(target)?.match(/[\w$]+/g))
    return throughBarrel(target, names, app, [...seen, file]).filter(
      (inner) => inner !== target || names.some((name) => words.has(name)),
    )
  })
}

/** The app's files that these statements of a script import. */
export const importedBy = (statements: Statement[], file: string, app: App) =>
  specifiersIn(statements).flatMap(({ specifier, names }) => {
    const target = app.resolve(specifier, file)
    return target === undefined ? [] : throughBarrel(target, names, app)
  })

/** The app's own files that one leads to. */
export function importsOf(file: string, app: App): string[] {
  const text = app.read(file) ?? ''
  let found: (string | undefined)[]
  if (file.endsWith('.py')) found = pythonImports(file, text, app)
  else if (TEMPLATE_FILE.test(file)) {
    const scripts = [...text.matchAll(/<script[^>]{0,200}\ssrc=["']([^"':]+)["']/g)].map(([, src = '']) =>
      app.resolve(src.startsWith('/') ? src : `./${src}`, file),
    )
    found = [...templateNamesIn(text).map((name) => findTemplate(name, file, app)), ...scripts]
  } else found = importedBy(app.source(file)?.body ?? [], file, app)
  return unique(found.filter((target) => target !== undefined)).filter(
    (other) => other !== file && !NO_CODE.test(other),
  )
}

export async function reportImports(search: ImportSearch): Promise<void> {
  for (const file of importsOf(search.file, await withParsers(search))) search.report(file)
}
