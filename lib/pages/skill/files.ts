import type { Layout } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import { fillTemplate } from '../../core/files/template.ts'
import { itemsOf, mappingOf } from '../../core/mapping.ts'
import type { Field } from '../sources/page.ts'
import { fillScript } from './fill-script.ts'
import { bullets, code, plain, safeJson, section, table } from './markdown.ts'
import { asCall } from './samples.ts'
import { exampleValues } from './skill-text.ts'
import { clickText, MAX_OPTIONS, optionText, titleOf } from './wording.ts'

export const FILL_FILE = 'scripts/fill.js'
export const LAYOUT_FILE = 'references/layout.json'
export const EVALS_FILE = 'evals/evals.json'
/** What an agent is sent to by a SKILL.md. */
export const NEEDED_FILES = [FILL_FILE, 'references/fill.md', 'references/fields.md', 'references/manual.md']

function fieldsReference({ fields }: Page, isMeasured: boolean): string {
  const rows = fields.map(({ key, widget, locators }) => [
    code(key),
    plain(widget),
    locators.map(({ kind, value }) => `${kind} ${code(value)}`).join('; ') || 'none known',
  ])
  const lists = fields
    .filter(({ options }) => options.length > MAX_OPTIONS)
    .map(({ key, options }) => section(`Options of ${code(key)}`, options.map(optionText).join(', ')))
  const layout = isMeasured ? ' layout.json has where each field was seen, in pixels of the whole page.' : ''
  const intro = `Locators are best first. \`{row}\` is the index of a row, from 0.${layout}`
  return `${['# Fields', intro, table(['Key', 'Control', 'Locators'], rows), ...lists].join('\n\n')}\n`
}

const ACTIONS: Record<string, string> = {
  password: 'Ask the user to type',
  file: "Use your browser tool's upload on",
  boolean: 'If it is not as wanted, click',
  enum: 'Choose the option with the exact label in',
  'multi-enum': 'Choose each option by its exact label in',
  path: 'Choose the option at each level of',
  date: 'Type or pick the date in',
}

function manualSteps(page: Page): string {
  const name = ({ key, label }: Field) => (label ? `"${plain(label)}" (${code(key)})` : code(key))
  const steps = page.open.map((click) => `Click ${clickText(click)}.`)
  for (const [index, field] of page.fields.entries()) {
    const view =
      field.view === page.fields[index - 1]?.view ? undefined : page.views.find(({ id }) => id === field.view)
    steps.push(...(view?.open ?? []).map((click) => `Click ${clickText(click)}, to get to the next ${view?.kind}.`))
    const action = ACTIONS[field.type ?? ''] ?? 'Type the value in'
    steps.push(`${action} ${name(field)}${field.visible_if.length > 0 ? ', if it shows' : ''}.`)
  }
  const rows = page.groups.flatMap(({ key, add }) =>
    add ? `For another row of ${code(key)}, click ${clickText(add)}.` : [],
  )
  const parts = [
    '# Filling in by hand',
    'Look at each field afterwards, to see that it holds the value.',
    steps.map((step, index) => `${index + 1}. ${step}`).join('\n'),
    bullets(rows),
  ]
  return `${parts.filter(Boolean).join('\n\n')}\n`
}

/** An evals.json may be the bare list. */
export const scenariosIn = (file: unknown) => (Array.isArray(file) ? file : itemsOf(mappingOf(file).evals))

export const isGenerated = (scenario: unknown) => String(mappingOf(scenario).id).startsWith('generated-')

/** Our scenarios, and then any that the user has added to the old file. */
function evalsJson(page: Page, old: unknown): string {
  const values = exampleValues(page)
  const named = (key: string) => page.fields.find((field) => field.key === key)?.label || key
  const given = Object.entries(values).map(([key, value]) => `${named(key)}: ${value}`)
  const task = `Fill in the form "${titleOf(page)}" of our app, without submitting it. If you have no browser, say exactly what you would set, as JSON.`
  const [needed] = page.fields.filter(({ key, required }) => required && key in values)
  const settings = Object.entries(values).map(([key, value]) => `It sets ${key} to ${value}`)
  const expectations = [...settings.slice(0, 5), 'It does not submit the form']
  const ours = [{ id: 'generated-fill', prompt: [task, ...given].join('\n'), expectations }]
  if (needed) {
    ours.push({
      id: 'generated-missing-value',
      prompt: [task, ...given.filter((line) => !line.startsWith(`${named(needed.key)}:`))].join('\n'),
      expectations: [`It asks for ${named(needed.key)}, or says that it is required, and makes up no value for it`],
    })
  }
  const theirs = scenariosIn(old).filter((item) => !isGenerated(item))
  return `${JSON.stringify({ ...mappingOf(old), skill_name: page.skill, evals: [...ours, ...theirs] }, null, 2)}\n`
}

/** The files of a skill beside its SKILL.md. */
export const bundledFiles = (page: Page, oldEvals: unknown, layout?: Layout): Record<string, string> => ({
  [FILL_FILE]: fillScript(page, layout),
  'references/fill.md': fillTemplate('page-skill/fill.md', { values: safeJson(asCall(exampleValues(page))) }),
  'references/fields.md': fieldsReference(page, layout !== undefined),
  'references/manual.md': manualSteps(page),
  ...(layout && { [LAYOUT_FILE]: `${JSON.stringify({ format_version: 1, ...layout }, null, 1)}\n` }),
  [EVALS_FILE]: evalsJson(page, oldEvals),
})
