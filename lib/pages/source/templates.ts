import { dirname, extname, join } from 'node:path'
import type { App } from './app.ts'

export const TEMPLATE_FILE =
  /\.(html?|jinja2?|j2|njk|twig|liquid|ejs|erb|hbs|handlebars|mustache|pug|jade|haml|slim|php|cshtml|tpl)$/

const sharedLength = (a: string, b: string) => [...a].findIndex((character, at) => character !== b[at])

/** The template that a server means by a name, whatever its folder of views: the one nearest to `from`. */
export function findTemplate(name: string, from: string, app: App): string | undefined {
  const path = name.replace(/^\.?\//, '')
  // Rails keeps the partial "form" in _form.html.erb.
  const stems = [path, path.replace(/(^|\/)([^/]*)$/, '$1_$2')]
  const isIt = (file: string, stem: string) =>
    [file, file.slice(0, -extname(file).length), file.replace(/\.html\.\w+$/, '')].some((form) =>
      `/${form}`.endsWith(`/${stem}`),
    )
  const templates = app.files.filter((file) => TEMPLATE_FILE.test(file))
  const beside = TEMPLATE_FILE.test(from) && !/\.(html?|jinja2?|j2)$/.test(from)
  const relative =
    beside || name.startsWith('.')
      ? templates.find((file) => stems.some((stem) => isIt(file, join(dirname(from), stem))))
      : undefined
  const rank = (file: string) =>
    Number(stems.some((stem) => isIt(file, `templates/${stem}`) || isIt(file, `views/${stem}`))) * 1000 +
    sharedLength(file, from)
  return (
    relative ??
    templates
      .filter((file) => file !== from && stems.some((stem) => isIt(file, stem)))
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
