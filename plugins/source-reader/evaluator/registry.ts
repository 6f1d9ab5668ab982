import { basename, dirname } from 'node:path'
import { indexBy } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import type { Machine } from './machine.ts'
import { moduleOf } from './modules.ts'
import { propertyOf } from './symbols.ts'
import { is, type Value } from './values.ts'

const plain = (name: string) => name.replace(/[^a-z0-9]/gi, '').toLowerCase()
/** By the list of files, which is one for a whole command, while each page gets its own copy of the app. */
const indexes = new WeakMap<App['files'], Map<string, string[]>>()

/** The names under which a file's component may be used with no import. */
function namesOf(file: string, app: App): string[] {
  const within = file.endsWith('.vue') ? /(?:^|\/)components\/(.+)/.exec(file)?.[1] : undefined
  const path = within?.replace(/(\/index)?\.vue$/, '')
  if (path) return [plain(path), plain(basename(path)), plain(basename(dirname(path)) + basename(path))]
  const text = /(?<!\.spec|\.d)\.ts$/.test(file) ? app.read(file) : undefined
  return text?.includes('@Component')
    ? [...text.matchAll(/selector:\s*['"`]([\w-]+)/g)].map(([, selector = '']) => plain(selector))
    : []
}

/** A component that Nuxt, a Vue plugin or an Angular module makes known by its tag. */
export function registered(tag: string, from: string, machine: Machine): Value {
  const { app } = machine
  const index = indexes.get(app.files) ?? indexBy(app.files, (file) => namesOf(file, app))
  indexes.set(app.files, index)
  const kin =
    index.get(plain(tag).replace(/^lazy/, ''))?.filter((file) => file.endsWith('.vue') === from.endsWith('.vue')) ?? []
  const project = app.folderWith(['package.json'], from)
  const file = kin.find((other) => app.folderWith(['package.json'], other) === project) ?? kin[0]
  const exported = [...((file && moduleOf(file, machine)?.props.values()) || [])].map((thunk) => thunk())
  const fits = (value: Value) =>
    is('function', value) &&
    (value.meta === undefined
      ? !value.node
      : plain(String(propertyOf(value.meta, 'selector')).split(',')[0] ?? '') === plain(tag))
  return exported.find(fits)
}
