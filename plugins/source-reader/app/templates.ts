import { dirname, extname, join } from 'node:path'
import { cached, indexBy } from '../../../lib/core/lookups.ts'
import type { App } from './app.ts'

export const TEMPLATE_FILE =
  /\.(html?|jinja2?|j2|njk|twig|liquid|ejs|erb|hbs|handlebars|mustache|pug|jade|haml|slim|php|cshtml|tpl)$/

const TEMPLATE_NAME =
  /(?:\b(?:extends|include|import|from|render|layout|partial:)[ \t(]+['"]?|\{\{#?> *['"]?)([\w./-]{1,200})/g

const sharedLength = (a: string, b: string) => [...a].findIndex((character, index) => character !== b[index])

/** A template's path, with and without the endings that a server adds. */
const spellingsOf = (file: string) => [file, file.slice(0, -extname(file).length), file.replace(/\.html\.\w+$/, '')]

/** `a/b/c`, `b/c` and `c`. */
const tailsOf = (path: string) => path.split('/').map((_, index, parts) => parts.slice(index).join('/'))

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
  const named = (names: string[]) => names.flatMap((stem) => templatesByName(app.files).get(stem) ?? []).sort()
  // Jinja and Django name a template from the top of the folder of views. The others name it from where they are.
  const isRelative = name.startsWith('.') || (TEMPLATE_FILE.test(from) && !/\.(html?|jinja2?|j2)$/.test(from))
  const [beside] = isRelative ? named(stems.map((stem) => join(dirname(from), stem))) : []
  if (beside) return beside
  const usualEnds = stems.flatMap((stem) => [`/templates/${stem}`, `/views/${stem}`])
  const isInViews = (file: string) => spellingsOf(`/${file}`).some((one) => usualEnds.some((end) => one.endsWith(end)))
  const rank = (file: string) => (isInViews(file) ? 1000 : 0) + sharedLength(file, from)
  const candidates = named(stems).filter((file) => file !== from)
  return candidates.sort((a, b) => rank(b) - rank(a))[0]
}

/** Whether a template's own text has a form, or calls a macro that makes one. */
export const mentionsForm = (file: string, app: App) => /<form\b|_form\(|^[ \t]*form[(.]/m.test(app.read(file) ?? '')

/** The template that one extends, which a server shows around its blocks. */
export function parentTemplate(file: string, app: App): string | undefined {
  const name = /\{%-?\s*extends\s+['"]([^'"]+)/.exec(app.read(file) ?? '')?.[1]
  return name && findTemplate(name, file, app)
}

/** The templates that one names, in any of the languages. */
export const templateNamesIn = (text: string) => [...text.matchAll(TEMPLATE_NAME)].map(([, name = '']) => name)
