// The parts of a form that are not fields: its tabs and folded sections, and what only a person can work.

import type { FillPage } from '../../../../hooks/fill.ts'
import { byIds, isShown, labelText, nameOf, queryAll } from '../dom.ts'
import { CONTROL } from '../locate.ts'
import { findClickable } from '../navigate.ts'
import { holds, meetsTheEye } from './controls.ts'
import { pathTo } from './describe.ts'
import { type Form, scopeOf } from './forms.ts'
import { bareLabel, MADE_UP } from './names.ts'

type Click = FillPage['open'][number]

const TAB = '[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill], [data-bs-toggle=pill]'
const FOLDED =
  'details:not([open]) > summary, :is(button, a, [role=button])[aria-expanded=false]:not([aria-haspopup], [role=combobox], [data-toggle=dropdown], [data-bs-toggle=dropdown])'

const EXPANDS = /^(expand|advanced|more (options|settings|fields)|show (more|all|advanced|details))\b/i

/** The names of the controls that are in a form and do not show. */
export function unseenControlsOf(form: Form): string[] {
  const inputs = queryAll(
    scopeOf(form),
    ':is(input:not([type=hidden], [type=submit], [type=button], [type=reset]), select, textarea)[name]',
  )
  const isOfAField = (input: HTMLElement) =>
    form.fields.some(({ twin, controls }) => twin === input || controls.includes(input))
  const names = inputs
    .filter((input) => !isShown(input) && !isOfAField(input))
    .map((input) => (input as HTMLInputElement).name)
  return [...new Set(names.map((name) => name.replaceAll('[]', '')))]
}

export function clickOn(element: HTMLElement, text = nameOf(element)): Click {
  const byText: Click = { kind: 'text', value: text }
  const isOneOfSeveral = queryAll(document, element.localName).some(
    (other) => other !== element && EXPANDS.test(text) && nameOf(other) === text,
  )
  return text && !isOneOfSeveral && findClickable(byText) === element ? byText : { kind: 'css', value: pathTo(element) }
}

/** The clicks that may show more of a form. */
export function sectionsOf(form: Form) {
  const scope = scopeOf(form)
  const controlsAPart = (tab: HTMLElement) => {
    const selector = tab.getAttribute('data-bs-target') ?? tab.getAttribute('href') ?? ''
    const panels = [...byIds(tab, 'aria-controls'), ...(/^#./.test(selector) ? queryAll(document, selector) : [])]
    return panels.some((panel) => panel !== scope && scope.contains(panel))
  }
  const isWithinField = (element: HTMLElement) =>
    element.closest('[role=toolbar], [class*=toolbar i]') ||
    form.fields.some(({ controls }) => holds(controls[0], element))
  const marked = queryAll(document, `${TAB}, ${FOLDED}`).filter(
    (element) => scope.contains(element) || controlsAPart(element),
  )
  // Many pages mark nothing, and have only a button that says "Expand", or a link within the page.
  const saying = queryAll(scope, 'button[type=button], a[href^="#"]').filter((button) => EXPANDS.test(nameOf(button)))
  const links = unseenControlsOf(form).length > 0 ? queryAll(document, 'a[href^="#"][onclick]:not([href="#"])') : []
  return [...new Set([...marked, ...saying, ...links])]
    .filter(meetsTheEye)
    .filter((element) => !isWithinField(element))
    .map((element) => ({
      click: clickOn(element),
      label: nameOf(element),
      isOpen: element.matches(TAB) && element.matches('[aria-selected=true], .active, .active > *'),
    }))
}

/** What shows in a form and may take a value, though it is no control that we can see into. */
export function opaquePartsOf(form: Form, wrappers: HTMLElement[]) {
  const scope = scopeOf(form)
  const isOfAField = (element: HTMLElement) =>
    form.fields.some(({ controls, twin }) => [twin, ...controls].some((each) => each && holds(element, each)))
  const named = (element: HTMLElement, label: string, reason: string) =>
    meetsTheEye(element) && !isOfAField(element)
      ? [{ key: (!MADE_UP.test(element.id) && element.id) || label, label, reason }]
      : []
  const frames = (queryAll(scope, 'iframe') as HTMLIFrameElement[]).filter((frame) => !frame.contentDocument)
  const canvases = queryAll(scope, 'canvas').filter((canvas) => !wrappers.some((outer) => outer.contains(canvas)))
  const closed = [...((form.element as HTMLFormElement).elements ?? [])].filter(({ localName }) =>
    localName.includes('-'),
  )
  const labels = queryAll(scope, 'label[for]').filter(meetsTheEye)
  return [
    ...labels.flatMap((label) =>
      byIds(label, 'for')
        .filter(
          (target) =>
            !target.matches(`${CONTROL}, button, input, output, progress, meter`) && !target.querySelector(CONTROL),
        )
        .flatMap((target) => named(target, bareLabel(labelText(label)), 'Its control is of a kind that is not known')),
    ),
    ...queryAll(scope, '.dropzone').flatMap((zone) =>
      named(zone, labelText(zone).slice(0, 80), 'Files are dropped on it'),
    ),
    ...frames.flatMap((frame) => named(frame, frame.title || 'A frame', 'It is in a frame from another origin')),
    ...canvases.flatMap((canvas) => named(canvas, canvas.ariaLabel ?? 'A canvas', 'It is drawn on a canvas')),
    ...(closed as HTMLElement[]).flatMap((element) =>
      named(element, element.getAttribute('name') ?? element.localName, 'It keeps its control in closed shadow DOM'),
    ),
  ]
}
