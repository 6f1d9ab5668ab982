import type { Page } from '../../../hooks/page-schema.ts'

const ADDRESS = /[\w.+-]{1,64}@(?![\w.-]*\bexample\b)[\w-]{1,63}(?:\.[\w-]{1,63})*\.[a-z]{2,}/i

/** A page without what a skill must not hold: evidence, source paths and people's addresses. */
export function publicPage(page: Page, files: string[]): Page {
  const paths = files.toSorted((a, b) => b.length - a.length)
  const clean = (text: string) =>
    paths
      .filter((path) => !page.route.endsWith(`/${path}`) || path.includes('/'))
      .reduce((rest, path) => rest.split(path).join("the app's code"), text)
      .replace(/(?<=the app's code):\d+/g, '')
      .replace(new RegExp(ADDRESS, 'gi'), '(an address)')
  const statement = ({ key, text, source }: Page['rules'][number]) => ({
    key,
    text: clean(text),
    source,
    evidence: null,
  })
  return {
    ...page,
    title: clean(page.title),
    purpose: clean(page.purpose),
    submit: { label: clean(page.submit.label), success: clean(page.submit.success) },
    rules: page.rules.map(statement),
    gotchas: page.gotchas.map(statement),
    questions: [],
    fields: page.fields.map((field) => ({
      ...field,
      label: clean(field.label),
      description: clean(field.description),
      notes: field.notes.map(clean),
      // A list of people is read from the page when it is needed.
      options: ADDRESS.test(JSON.stringify(field.options)) ? [] : field.options,
      locators: field.locators.filter(({ value }) => !ADDRESS.test(value)),
      sources: {},
    })),
  }
}
