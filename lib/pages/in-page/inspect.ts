import type { FillOptions, FillPage, MeasuredField } from '../../../hooks/fill.ts'
import { hasSize, labelText, nameOf, queryAll, queryEverywhere, rootOf } from './dom.ts'
import { fill } from './fill.ts'
import { boxOf, errorsIn } from './findings.ts'
import { isUsable, locate, locateFirst, type Target } from './locate.ts'
import { findClickable, isAtRoute } from './navigate.ts'
import type { Task } from './plan.ts'
import { widgetFor } from './widgets/index.ts'

// What the commands do in a page beside filling it. None of this goes into a skill.

/** Libraries make ids up as they render, and the next visit has others. */
const MADE_UP = /[:«]|\d{2}|^_r_|^(radix|mui|rc|el|mat|react|headlessui|input|v)[-_]|-\d/

function locatorsOf(target: Target): MeasuredField['locators'] {
  const [control] = target
  const names = target.length > 1 ? ['name'] : ['data-testid', 'name', 'id']
  return names.flatMap((name) => {
    const text = control.getAttribute(name)
    const value = `[${name}=${JSON.stringify(text)}]`
    if (!text || MADE_UP.test(text)) return []
    return rootOf(control).querySelectorAll(value).length === target.length ? [{ kind: 'css' as const, value }] : []
  })
}

function isMarkedRequired(target: Target): boolean {
  const [control] = target
  const label = (control as HTMLInputElement).labels?.[0]
  if (label && /^[*＊]|[*＊]$/.test(labelText(label))) return true
  if (control.closest('.is-required, [role=radiogroup][aria-required=true]')) return true
  return target.some((each) => each.matches('[required], [aria-required=true]'))
}

async function measureField({ field, row }: Task, target: Target, timeoutMs: number): Promise<MeasuredField> {
  const box = boxOf(target)
  // A list that depends on another field is only one of many.
  const hasList =
    field.type?.endsWith('enum') &&
    (field.depends_on ?? []).every((key) => field.visible_if?.some((condition) => condition.key === key))
  const choices = hasList
    ? await widgetFor(target, field)?.choices?.(target, { field, value: undefined, timeoutMs })
    : undefined
  const options = choices
    ?.filter(({ value, label }) => value !== '' && label)
    .map(({ value, label }) => ({ value: value ?? label, label }))
  return {
    key: field.key,
    ...box,
    locators: row === undefined ? locatorsOf(target) : [],
    ...(isMarkedRequired(target) && { required: true }),
    ...(options?.length && { options }),
  }
}

/** Draws each field's key beside it, for as long as `work` takes. */
async function withLabels(page: FillPage, work: () => Promise<void>): Promise<void> {
  const marks = page.fields.flatMap((field) => {
    const target = locateFirst(field, page)
    if (!target) return []
    const { x, y, width, height } = boxOf(target)
    const [frame, tag] = [document.createElement('div'), document.createElement('span')]
    frame.style.cssText = `position:absolute;z-index:2147483647;pointer-events:none;outline:2px solid #c2185b!important;left:${x}px;top:${y}px;width:${width}px;height:${height}px`
    tag.style.cssText =
      'position:absolute;right:-2px;bottom:100%;background:#c2185b;color:#fff;font:11px/14px monospace;padding:0 3px;white-space:nowrap'
    tag.textContent = field.key
    frame.append(tag)
    return [document.documentElement.appendChild(frame)]
  })
  await work().finally(() => {
    for (const mark of marks) mark.remove()
  })
}

/** Goes through a form as a fill would, and notes what each field looks like. */
export async function measure(page: FillPage, values: object, options: FillOptions, screenshot: () => Promise<void>) {
  const sightings: MeasuredField[] = []
  let shot = 0
  const report = await fill(page, values, {
    ...options,
    async onField(task, target) {
      sightings.push(await measureField(task, target, options.timeoutMs ?? 5000))
    },
    async onView() {
      if (sightings.length > shot) await withLabels(page, screenshot)
      shot = sightings.length
    },
  })
  return { report, sightings }
}

/** What is on a page in place of the form, if anything. */
export function pageState(page: FillPage) {
  const found = page.fields.filter((field) => typeof locate(field, 0, page) === 'object').length
  const asksPassword = queryEverywhere('input[type=password]').some(hasSize)
  const isElsewhere = !isAtRoute(page.route)
  const isOurs = !isElsewhere && page.fields.some(({ type }) => type === 'password') && found > 0
  const showsSignInForm = asksPassword && !isOurs && (isElsewhere || found * 2 < page.fields.length)
  const buttons = queryEverywhere('button, [role=button], [role=tab], summary').filter(hasSize).map(nameOf)
  return {
    isThere: !isElsewhere && (found > 0 || page.open.some(findClickable)),
    isSignIn: showsSignInForm || (isElsewhere && /log-?in|sign[-_]?in|auth|sso/i.test(location.href)),
    buttons: [...new Set(buttons.filter(Boolean))].slice(0, 15),
  }
}

const controlsOf = (page: FillPage, rows: number): HTMLElement[] =>
  page.fields
    .flatMap((field) =>
      field.key.includes('[]')
        ? Array.from({ length: rows }, (_, row) => locate(field, row, page))
        : [locate(field, undefined, page)],
    )
    .flatMap((target) => (typeof target === 'object' ? target : []))

/** The button that submits the form: by its text, or else as the form's own. */
export function submitButton(page: FillPage): HTMLElement | undefined {
  const [control] = controlsOf(page, 1)
  const form = control?.closest('form')
  const own = [...(form?.elements ?? [])].filter(
    (element) => (element as HTMLButtonElement).type === 'submit' && hasSize(element),
  ) as HTMLElement[]
  const named = page.submit === undefined ? undefined : findClickable({ kind: 'text', value: page.submit })
  return own.find((button) => nameOf(button) === page.submit) ?? named ?? (own.length === 1 ? own[0] : undefined)
}

/** The errors of the browser's own validation, which stop a submit with no message in the page. */
export function browserErrors({ form }: HTMLButtonElement): string[] {
  const invalid = form && !form.noValidate ? (queryAll(form, ':invalid:not(fieldset)') as HTMLInputElement[]) : []
  return invalid.map(({ name, validationMessage }) => `${name}: ${validationMessage}`)
}

/** What the page says is wrong, in its forms and around them. Once the form has gone, the rest is another page's. */
export function pageErrors(page: FillPage) {
  const inside = [...document.forms].flatMap(errorsIn)
  const isThere = isAtRoute(page.route) && controlsOf(page, 1).length > 0
  return { inside, outside: isThere ? errorsIn(document).filter((text) => !inside.includes(text)) : [] }
}

/** The empty controls that the form requires and the skill does not know. */
export function unknownRequiredFields(page: FillPage): string[] {
  const known = controlsOf(page, 10)
  const forms = new Set(known.flatMap((control) => control.closest('form') ?? []))
  return ([...forms].flatMap((form) => queryAll(form, ':required:invalid')) as HTMLInputElement[])
    .filter((control) => isUsable(control) && control.validity.valueMissing && !known.includes(control))
    .filter(({ name }) => !page.fields.some(({ key }) => key === name))
    .map((control) => control.name || nameOf(control) || control.localName)
}
