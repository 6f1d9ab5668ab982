// Reads one form from a running page, through all its steps. The tab must be one whose writes are blocked.

import type { Page as Tab } from 'playwright-core'
import type { FillPage, ShownField } from '../../../hooks/fill.ts'
import type { LiveForm } from '../../../hooks/page-schema.ts'
import { UserError } from '../../core/errors.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { excerpt } from '../../core/text/text.ts'
import { clickAndWait, GOES_ON } from '../browser/steps.ts'
import type { WriteGuard } from '../browser/writes.ts'
import { MAX_OPTIONS } from '../sources/live.ts'
import { routeOf } from './address.ts'
import { explore, type Findings, fillSamples, MAX_READING_SECONDS } from './explore.ts'
import { openReader, type Reader } from './reader.ts'

const MAX_STEPS = 12

export interface ReadRequest {
  /** The form as the code has it, or else only its route and the clicks that open it. */
  known: FillPage
  form?: string
  /** The name of the form that was read last time. */
  formerly?: string
  given?: Record<string, unknown>
  guard: WriteGuard
}

export interface LiveReading {
  form: LiveForm
  /** Where its first page was, after any redirect. */
  url: URL
  /** What its reader should know, though nothing of the form is known to be missing. */
  notes: string[]
}

/** Clicks on to a wizard's next step, and gives a reader for that. It gives none if there is no step to read. */
async function goOn(tab: Tab, reader: Reader, findings: Findings, { known, guard }: ReadRequest, id: string) {
  await fillSamples(reader, findings, ({ required, key }) => required || Object.hasOwn(findings.given, key))
  const button = await reader('submit')
  if (!button) return undefined
  const [keys, blocked] = [(await reader('look')).map(({ key }) => key), guard.blocked.splice(0)]
  await reader('release')
  const { isNewPage } = await clickAndWait(tab, button.click)
  const stopped = [...guard.blocked]
  guard.blocked = unique([...blocked, ...stopped])
  const taken = findings.fields.map(({ key }) => key).filter((key) => !keys.includes(key))
  const next = await openReader(tab, { known: { ...known, open: [] }, taken, isLaterStep: true })
  if ((await next('look')).some(({ key }) => !keys.includes(key)) && !(isNewPage && stopped.length > 0)) {
    const route = isNewPage ? { route: routeOf(new URL(tab.url())) } : {}
    findings.views.push({ id, kind: 'step', label: (await next('forms')).name ?? '', open: [button.click], ...route })
    return next
  }
  const why = stopped[0]
    ? `sends ${stopped[0]}, which was blocked. To let it through with sample values, name it with --allow`
    : 'led to no other fields. If the page refuses the samples, give others with --values'
  // "Continue" is as often the last button of a form.
  const list = /^(continue|proceed)/i.test(button.text) ? findings.notes : findings.gaps
  list.push(`Any later steps were not read: "${button.text}" ${why}`)
  return undefined
}

function withoutObstacle(
  { obstacle: _, options, ...field }: ShownField,
  hasViews: boolean,
): LiveForm['fields'][number] {
  const kept = options?.length && options.length <= MAX_OPTIONS ? options : undefined
  return JSON.parse(JSON.stringify({ ...field, options: kept, view: hasViews ? field.view : undefined }))
}

/** If the page shows no form, it gives the reason. */
export async function readLiveForm(tab: Tab, request: ReadRequest): Promise<LiveReading | string> {
  const { known, form, formerly, given = {} } = request
  let reader: Reader | undefined = await openReader(tab, { known, form, formerly, taken: [] })
  const { name, refusal, others, title, method, action } = await reader('forms')
  if (name === undefined && form !== undefined && known.fields.length === 0 && others.length > 0)
    throw new UserError('form.missing', `The page has no form "${form}"`, {
      hint: didYouMean(form, others, `Its forms are ${others.map((other) => `"${other}"`).join(', ')}.`),
    })
  if (name === undefined) return refusal ? `No field showed. ${refusal}.` : 'No field showed.'
  const url = new URL(tab.url())

  const start: LiveForm['views'][number] = { id: 'start', kind: 'tab', label: name, open: [] }
  const deadline = Date.now() + MAX_READING_SECONDS * 1000
  const findings: Findings = { fields: [], views: [start], gaps: [], notes: [], given, deadline }
  const opaque: LiveForm['manual'] = []
  const unseen: string[] = []
  let submit = ''
  for (let step = 1; reader; step++) {
    await explore(reader, findings, step === 1 ? start.id : `step-${step}`)
    opaque.push(...(await reader('opaqueParts')))
    unseen.push(...(await reader('unseenControls')))
    submit = (await reader('submit'))?.text ?? ''
    if (!GOES_ON.test(submit)) break
    if (step === MAX_STEPS) findings.gaps.push(`Only the first ${MAX_STEPS} steps were read`)
    reader = step < MAX_STEPS ? await goOn(tab, reader, findings, request, `step-${step + 1}`) : undefined
  }
  if (Date.now() > deadline)
    findings.gaps.push(`Not every choice was tried, since that took over ${MAX_READING_SECONDS} s`)
  if (findings.views.some(({ kind }) => kind === 'step')) Object.assign(start, { kind: 'step', open: [] })

  const { fields, views, gaps, notes } = findings
  const hasViews = views.length > 1
  const blocked = fields.flatMap(({ key, label, obstacle }) => (obstacle ? [{ key, label, reason: obstacle }] : []))
  const hidden = unseen.filter((name) => !fields.some(({ key }) => key === name))
  if (hidden.length > 0)
    notes.push(
      `The form has controls that never showed, and are left out: ${excerpt(hidden.join(', '), 300)}. If a click shows them, give it with --open`,
    )
  const unused = Object.keys(given).filter((key) => !fields.some((field) => field.key === key))
  if (unused.length > 0) notes.push(`--values has keys that the form does not: ${unused.join(', ')}`)
  return {
    url,
    notes,
    form: {
      title: name === submit || name === 'Form' ? title : name,
      forms: [name, ...others],
      fields: fields.filter(({ obstacle }) => !obstacle).map((field) => withoutObstacle(field, hasViews)),
      manual: uniqueBy([...blocked, ...opaque], ({ key }) => key),
      views: hasViews ? views : [],
      submit,
      action:
        action && URL.canParse(action, url.href)
          ? `${method.toUpperCase()} ${routeOf(new URL(action, url)).replace(/;.*/s, '')}`
          : '',
      gaps,
    },
  }
}
