import { dirname, extname, join } from 'node:path'
import { cached, indexBy } from '../../../lib/core/lookups.ts'
import type { App } from './app.ts'

export const TEMPLATE_FILE =
  /\.(html?|jinja2?|j2|njk|twig|liquid|ejs|erb|hbs|handlebars|mustache|pug|jade|haml|slim|php|cshtml|tpl)$/

const sharedLength = (a: string, b: string) => [...a].findIndex((character, at) => character !== b[at])

/** A template's path, with and without the endings that a server adds. */
const spellingsOf = (file: string) => [file, file.slice(0, -extname(file).length), file.replace(/\.html\.\w+$/, '')]

/** `a/b/c`, `b/c` and `c`. */
const tailsOf = (path: string) => path.split('/').map((_, at, parts) => parts.slice(at).join('/'))

/** An app's templates, under every name that could mean them. */
const templatesByName = cached((files: App['files']) =>
  indexBy(
    files.filter((file) => TEMPLATE_FILE.test(file)),
    (file) => spellingsOf(file).flatMap(tailsOf),
  ),
)

/** The template that a server means by a name, whatever its folder of views: the one nearest to `from`. */
export function findTemplate(name: string, from: string, app: App): string | undefined {
  const path = name.replace(/^\.?\//, '')
  // Rails keeps the partial "form" in _form.html.erb.
  const stems = [path, path.replace(/(^|\/)([^/]*)$/, '$1_$2')]
  const isIt = (file: string, stem: string) => spellingsOf(file).some((form) => `/${form}`.endsWith(`/${stem}`))
  const named = (names: string[]) => names.flatMap((stem) => templatesByName(app.files).get(stem) ?? []).sort()
  const beside = TEMPLATE_FILE.test(from) && !/\.(html?|jinja2?|j2)$/.test(from)
  const relative = beside || name.startsWith('.') ? named(stems.map((stem) => join(dirname(from), stem)))[0] : undefined
  const rank = (file: string) =>
    Number(stems.some((stem) => isIt(file, `templates/${stem}`) || isIt(file, `views/${stem}`))) * 1000 +
    sharedLength(file, from)
  return (
    relative ??
    named(stems)
      .filter((file) => file !== from)
      .sort((a, b) => rank(b) - rank(a))[0]
  )
}

/** The templates that one names, in any of the languages. */
export const templateNamesIn = (text: string) =>
  [
    ...text.matchAll(
      /(?:\b(?:extends|include|import|from|render|layout|partial:)[ \t(]+['"]?|\{\{#?> *['"]?)([\w./-]{1,200})/g,
    ),
  ].map((match) => match[1] ?? '')
