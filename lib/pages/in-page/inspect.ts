import type { FillOptions, FillPage, MeasuredField } from '../../../hooks/fill.ts'
import { hasSize, isDisabled, labelText, nameOf, queryAll, queryEverywhere, rootOf } from './dom.ts'
import { fill } from './fill.ts'
import { boxOf } from './findings.ts'
import { locate, locateFirst, type Target } from './locate.ts'
import { findClickable, isAtPage } from './navigate.ts'
import type { Task } from './plan.ts'
import { buttonText } from './read/forms.ts'
import { MADE_UP } from './read/names.ts'
import { REACTION_MS, until } from './wait.ts'
import { widgetFor } from './widgets/index.ts'

// What the commands do in a page beside filling it. None of this goes into a skill.

export { findClickable } from './navigate.ts'
export { fillAndCompare, formChanges, heldValues, submitControl } from './read/known.ts'
export { pageNews } from './read/news.ts'
export { countFields, openReader } from './read/reader.ts'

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
  const isElsewhere = !isAtPage(page)
  const isOurs = !isElsewhere && page.fields.some(({ type }) => type === 'password') && found > 0
  const showsSignInForm = asksPassword && !isOurs && (isElsewhere || found * 2 < page.fields.length)
  const buttons = queryEverywhere('button, [role=button], [role=tab], summary').filter(hasSize).map(nameOf)
  return {
    isThere: !isElsewhere && (found > 0 || page.open.some(findClickable)),
    isSignIn: showsSignInForm || (isElsewhere && /log-?in|sign[-_]?in|auth|sso/i.test(location.href)),
    buttons: [...new Set(buttons.filter(Boolean))].slice(0, 15),
  }
}

/** `invalid` has the errors of the browser's own validation, which stop a submit with no message in the page. */
export async function submitState(button: HTMLButtonElement) {
  const { form } = button
  const isEnabled = await until(() => !isDisabled(button), REACTION_MS * 2)
  const isValidated = form && !form.noValidate && !button.formNoValidate && /submit|image/.test(button.type)
  const invalid = isValidated ? (queryAll(form, ':invalid:not(fieldset)') as HTMLInputElement[]) : []
  return {
    invalid: invalid.map(({ name, validationMessage }) => `${name}: ${validationMessage}`),
    text: buttonText(button),
    isDisabled: !isEnabled,
    isForGet: Boolean(
      form?.matches('[method=get i], :not([method]):is([action]:not([action=""], [action="#"]), [role=search])'),
    ),
  }
}
