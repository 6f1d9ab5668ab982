import { parseScript } from './script.ts'
import type { Parsed, Source } from './source.ts'

type Parser = (text: string, file: string) => Parsed

const LANGUAGES: [RegExp, () => Promise<Parser>][] = [
  [
    /\.[cm]?[jt]sx?$/,
    async () => (text, file) => ({ flavor: 'script', body: parseScript(text, 0, !/\.[cm]?ts$/.test(file)) }),
  ],
  [/\.json$/, async () => (text) => ({ flavor: 'script', body: parseScript(`export default ${text}`) })],
  [/\.vue$/, async () => (await import('./vue.ts')).parseVue],
  [/\.svelte$/, async () => (await import('./svelte.ts')).parseSvelte],
  [/\.astro$/, async () => (await import('./astro.ts')).parseAstro],
  [
    /\.(html?|jinja2?|j2|njk|twig|liquid|ejs|erb|hbs|handlebars|mustache|php)$/,
    async () => (await import('./html.ts')).parseHtml,
  ],
]

/** Loads only the parsers that these files need. What it gives throws on a file that does not parse. */
export async function loadParsers(files: string[]): Promise<(file: string, text: string) => Source | undefined> {
  const needed = LANGUAGES.filter(([pattern]) => files.some((file) => pattern.test(file)))
  const parsers = await Promise.all(needed.map(async ([pattern, load]) => ({ pattern, parse: await load() })))
  const parseAngular = files.some((file) => /(?<!\.d)\.ts$/.test(file))
    ? (await import('./angular.ts')).parseAngular
    : undefined
  return (file, text) => {
    const parser = parsers.find(({ pattern }) => pattern.test(file))
    return parser && { file, text, parseAngular, ...parser.parse(text, file) }
  }
}
