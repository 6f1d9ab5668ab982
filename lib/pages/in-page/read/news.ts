// What a page shows before and after a submit. The receipt is judged from the difference.

import type { FillPage, PageNews } from '../../../../hooks/fill.ts'
import { collapseSpaces, hasSize, isShown, queryAll, queryEverywhere, textsIn } from '../dom.ts'
import { CONTROL, locateFirst } from '../locate.ts'

const MESSAGE = [
  '[role=alert], [role=status], [role=alertdialog], [aria-live], output, mat-error, [data-slot=form-message], [data-sonner-toast]',
  ...[
    'error',
    'invalid-feedback',
    'flash',
    'alert',
    'toast',
    'snackbar',
    'notif',
    'notice',
    'message',
    'success',
    'warning',
  ].flatMap((word) => [`[class*=${word} i]`, `[id*=${word} i]`]),
].join(', ')
const TONES = [
  ['bad', /error|danger|invalid|negative|fail|critical|destructive/i],
  ['good', /success|positive/i],
  ['calm', /info|notice|notify/i],
] as const
const NOT_NEWS = 'nav, [role=navigation], label, button, select, textarea, script, style, svg, [contenteditable]'
const MAX_LINES = 2000

function toneOf(element: HTMLElement): PageNews['messages'][number]['tone'] {
  const marks = [element, element.parentElement, element.parentElement?.parentElement].map((outer) =>
    outer?.matches(MESSAGE)
      ? ['class', 'id', 'data-type', 'data-slot'].map((name) => outer.getAttribute(name)).join(' ')
      : '',
  )
  if (element.matches('mat-error, [data-slot=form-message]')) return 'bad'
  // Utility classes name every state that an element could be in, as in `aria-invalid:border-red`.
  const words = marks.map((mark) =>
    mark
      .split(' ')
      .filter((word) => !word.includes(':'))
      .join(' '),
  )
  return words.flatMap((text) => TONES.find(([, pattern]) => pattern.test(text))?.[0] ?? [])[0] ?? 'unclear'
}

function readMessages(): PageNews['messages'] {
  const textOf = (element: HTMLElement) => textsIn(element, 'svg, style, script, button').join(' ').slice(0, 300)
  const all = queryEverywhere(MESSAGE).filter(
    (element) => hasSize(element) && !element.closest(`${NOT_NEWS}, a`) && !element.querySelector(`label, ${CONTROL}`),
  )
  const saying = all.filter(
    (element) => /\p{L}/u.test(textOf(element)) && !element.matches('html, body, [id*=announcer]'),
  )
  const innermost = saying.filter((element) => !saying.some((other) => other !== element && element.contains(other)))
  const marked = queryEverywhere('form [aria-invalid=true]').filter(hasSize)
  return [
    ...innermost.map((element) => ({ text: textOf(element), tone: toneOf(element) })),
    ...marked.map((control) => ({
      text: `The page marks ${control.getAttribute('name') ?? 'a field'} as invalid`,
      tone: 'bad' as const,
    })),
  ]
}

/** The text of each block. A sentence stays whole, though a word in it is bold. */
function linesIn(block: Element): string[] {
  const lines = ['']
  function add(parent: Element): void {
    for (const node of parent.childNodes) {
      if (node.nodeType === Node.TEXT_NODE) lines[lines.length - 1] += node.textContent ?? ''
      if (!(node instanceof Element) || node.matches(NOT_NEWS)) continue
      const { display } = getComputedStyle(node)
      if (display === 'none' || (display !== 'contents' && !isShown(node))) continue
      const isApart = display !== 'inline' || node.localName === 'br'
      if (isApart) lines.push('')
      add(node)
      if (isApart) lines.push('')
    }
  }
  add(block)
  return lines.map(collapseSpaces).filter(Boolean)
}

export function pageNews(page: FillPage): PageNews {
  const shown = page.fields.filter((field) => locateFirst(field, page))
  const hidden = queryAll(document, 'form input[type=hidden]') as HTMLInputElement[]
  return {
    hasForm:
      shown.length > 0 && shown.length * 3 >= page.fields.filter(({ view, visible_if }) => !view && !visible_if).length,
    messages: readMessages(),
    lines: document.body ? linesIn(document.body).slice(0, MAX_LINES) : [],
    headings: [
      document.title,
      ...queryAll(document, 'h1, h2')
        .filter(hasSize)
        .map(({ textContent }) => collapseSpaces(textContent)),
    ],
    dialogs: queryEverywhere('dialog, [role=dialog], [role=alertdialog], .modal')
      .filter(hasSize)
      .map((dialog) => textsIn(dialog).join(' ').slice(0, 300)),
    hidden: hidden.map(({ value }) => value),
  }
}
