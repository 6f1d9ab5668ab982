import type { Page } from '../../../hooks/page-schema.ts'
import type { Secrets } from '../../../hooks/plugin.ts'
import { MASK } from '../../core/secrets/mask.ts'

/** It starts at the @ and looks back for the name, so that a text with no @ is read only once. */
const ADDRESS = /@(?<=([\w.+-]{1,64})@)(?![\w.-]*\bexample\b)[\w-]{1,63}(?:\.[\w-]{1,63})*\.[a-z]{2,}/i

function withoutAddresses(text: string): string {
  let kept = ''
  let end = 0
  for (const { index, 0: domain, 1: name = '' } of text.matchAll(new RegExp(ADDRESS, 'gi'))) {
    kept += `${text.slice(end, index - name.length)}(an address)`
    end = index + domain.length
  }
  return kept + text.slice(end)
}

/** A page without what a skill must not hold: evidence, source paths and people's addresses. */
export function publicPage(page: Page, files: string[]): Page {
  const paths = files.toSorted((a, b) => b.length - a.length)
  const clean = (text: string) =>
    withoutAddresses(
      paths
        .filter((path) => !page.route.endsWith(`/${path}`) || path.includes('/'))
        .reduce((rest, path) => rest.split(path).join("the app's code"), text)
        .replace(/(?<=the app's code):\d+/g, ''),
    )
  const statement = (rule: Page['rules'][number]) => ({ ...rule, text: clean(rule.text), evidence: null })
  return {
    ...page,
    title: clean(page.title),
    purpose: clean(page.purpose),
    submit: { label: clean(page.submit.label), success: clean(page.submit.success) },
    rules: page.rules.map(statement),
    gotchas: page.gotchas.map(statement),
    questions: [],
    manual: page.manual?.map((control) => ({ ...control, label: clean(control.label) })),
    fields: page.fields.map((field) => ({
      ...field,
      label: clean(field.label),
      section: field.section && clean(field.section),
      page_label: field.page_label && clean(field.page_label),
      description: clean(field.description),
      notes: field.notes.map(clean),
      // A list of people is read from the page when it is needed.
      options: ADDRESS.test(JSON.stringify(field.options)) ? [] : field.options,
      locators: field.locators.filter(({ value }) => !ADDRESS.test(value)),
      sources: {},
    })),
  }
}

/**
 * A page as it is committed. Its quotes of the code and its questions are masked. The rest is in the skill too, which
 * is not written if it holds a secret.
 */
export function maskPage(page: Page, { mask }: Secrets): Page {
  const withoutSample = (quote: string) =>
    /type=["']password/.test(quote) ? quote.replace(/(?<=[vV]alue=["'])[^"'{]{1,200}(?=["'])/g, MASK) : quote
  const masked: Page = JSON.parse(JSON.stringify(page), (key, value) =>
    key === 'quote' && typeof value === 'string' ? mask(withoutSample(value)) : value,
  )
  return { ...masked, questions: page.questions.map((question) => ({ ...mask(question), id: question.id })) }
}
