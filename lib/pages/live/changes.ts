// How a form differs from an earlier reading of it.

import { isDeepStrictEqual } from 'node:util'
import type { LiveField } from '../../../hooks/fill.ts'
import type { LiveForm } from '../../../hooks/page-schema.ts'

const FACTS = [
  'label',
  'section',
  'type',
  'required',
  'options',
  'limits',
  'visible_if',
  'depends_on',
  'adapter',
] as const

/** The earliest date is often today. */
const factOf = (field: LiveField, fact: (typeof FACTS)[number]) =>
  fact === 'limits' && field.type === 'date' ? undefined : field[fact]

export function liveChanges(before: LiveForm, now: LiveForm): string[] {
  const has = ({ fields }: LiveForm, key: string) => fields.some((field) => field.key === key)
  const changed = now.fields.flatMap((field) => {
    const old = before.fields.find(({ key }) => key === field.key)
    if (!old) return `the field ${field.key} is new`
    const facts = FACTS.filter((fact) => !isDeepStrictEqual(factOf(old, fact), factOf(field, fact)))
    return facts.map((fact) => `the ${fact === 'adapter' ? 'control' : fact} of ${field.key} changed`)
  })
  const newManual = now.manual.filter(({ key }) => !has(before, key) && !before.manual.some((old) => old.key === key))
  return [
    ...before.fields.filter(({ key }) => !has(now, key)).map(({ key }) => `the field ${key} is gone`),
    ...changed,
    ...newManual.map(({ key }) => `the control ${key} is new`),
    ...(before.action === now.action ? [] : [`it is now sent as ${now.action || 'a script says'}`]),
    ...(before.submit === now.submit ? [] : ['its submit button changed']),
  ]
}
