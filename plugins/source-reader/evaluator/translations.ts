import { basename, extname } from 'node:path'
import { unique } from '../../../lib/core/lists.ts'
import { cached } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import { moduleOf } from './modules.ts'
import type { Scope } from './scope.ts'
import { chainOf, packageOf, propertyAt, propertyOf, textOf } from './symbols.ts'
import { is, type SymbolValue, type Value } from './values.ts'

const ENGLISH = /(^|\/)en([-_](us|gb))?(\/[^/]+)?\.(json|[jt]s)$/i
const TRANSLATES = /^(\$?t|\$?_|\|?translate|\|transloco|instant|formatMessage)$/
const SCOPES = /^(use|get)Translations?$/

const englishFilesOf = cached((app: App) => app.files.filter((file) => ENGLISH.test(file)))

const englishFiles = ({ evaluation: { app }, source }: Scope) =>
  englishFilesOf(app).filter((file) => app.packageDirOf(file) === app.packageDirOf(source.file))

/** A key's dots may be its own, or stand for nested objects. */
function messageAt(messages: Value, key: string): string | undefined {
  const found = propertyOf(messages, key) ?? propertyAt(messages, key)
  return typeof found === 'string' ? found : undefined
}

/** The English text for a key, if there is just one and nothing is filled into it at run time. */
export function translate(key: Value, fallback: Value, scope: Scope): string | undefined {
  if (typeof key !== 'string') return undefined
  const path = key.replace(/^([\w-]+):(?=\S)/, '$1.')
  const texts = englishFiles(scope).flatMap((file) => {
    const messages = propertyOf(moduleOf(file, scope.evaluation), 'default')
    // A file's name may be the namespace of its keys.
    const space = `${basename(file, extname(file))}.`
    const inner = path.startsWith(space) ? messageAt(messages, path.slice(space.length)) : undefined
    return inner ?? messageAt(messages, path) ?? messageAt(messages, `translation.${path}`) ?? []
  })
  const [text = textOf(fallback), other] = unique(texts)
  return other === undefined && !/[{<]|@:/.test(text ?? '') ? text : undefined
}

/** What a call such as `t('key')` or `formatMessage({ id })` gives; `undefined` for any other call. */
export function translationOf(callee: SymbolValue, [first, second]: Value[], scope: Scope): string | undefined {
  const { steps } = chainOf(callee)
  // Paraglide makes a function of each message.
  if (packageOf(callee).includes('paraglide')) return translate(steps.at(-1)?.name, undefined, scope)
  if (![callee.alias, steps.at(-1)?.name].some((name) => TRANSLATES.test(name ?? ''))) return undefined
  if (is('object', first)) return translate(propertyOf(first, 'id'), propertyOf(first, 'defaultMessage'), scope)
  const space = steps.find(({ name }) => SCOPES.test(name))?.args?.[0]
  const scoped = typeof space === 'string' && typeof first === 'string' ? `${space}.${first}` : undefined
  return translate(scoped, undefined, scope) ?? translate(first, typeof second === 'string' ? second : undefined, scope)
}
