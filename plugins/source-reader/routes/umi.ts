import { join } from 'node:path'
import type { Route } from '../../../hooks/page-schema.ts'
import type { App } from '../app/app.ts'
import { withinLimits } from '../evaluator/scope.ts'
import { chainOf, propertyOf, textOf } from '../evaluator/symbols.ts'
import type { Value } from '../evaluator/values.ts'
import { defaultExportOf, type Finder, joinPaths } from './finder.ts'

const TABLE_FILE = /(^|\/)config\/(config|routes?|router\.config)\.[jt]s$/

function readTable(file: string, dir: string, app: App): Route[] {
  function read(rows: Value, base: string): Route[] {
    return (Array.isArray(rows) ? rows : []).flatMap((row) => {
      const path = textOf(propertyOf(row, 'path')) ?? ''
      const route = path.startsWith('/') ? joinPaths(path) : joinPaths(base, path)
      const inner = read(propertyOf(row, 'routes'), route)
      const name = textOf(propertyOf(row, 'component'))
      const entry = name && app.resolve(name.startsWith('@/') ? name : `./${name}`, join(dir, 'src/pages/index'))
      return entry && path && inner.length === 0 ? [{ route, entry, framework: 'umi' }] : inner
    })
  }
  const exported = defaultExportOf(file, app)
  const config = chainOf(exported).steps.at(-1)?.args?.[0] ?? exported
  return read(propertyOf(config, 'routes') ?? config, '')
}

/** Umi, and so Ant Design Pro: a table in the config, whose components are paths under src/pages. */
export const findUmiTable: Finder = (app) =>
  app.files
    .filter((file) => TABLE_FILE.test(file))
    .flatMap((file) => {
      const dir = app.packageDirOf(file)
      const isUmi = /"(umi|@umijs\/max)"/.test(app.read(join(dir, 'package.json')) ?? '')
      return isUmi ? (withinLimits(() => readTable(file, dir, app)) ?? []) : []
    })
