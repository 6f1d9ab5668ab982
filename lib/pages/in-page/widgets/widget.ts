import type { FieldReport, FillField } from '../../../../hooks/fill.ts'
import { byIds, queryAll, textsIn, upward } from '../dom.ts'
import { CONTROL, isUsable, type Target } from '../locate.ts'
import type { Choice } from '../options.ts'
import type { Kind } from './kinds.ts'

export interface Job {
  field: FillField
  value: unknown
  timeoutMs: number
  /** Whether a request that the fill set off is still under way. */
  isBusy?(): boolean
}

/** Looks at the field again, which may be a new element by then, and says what it holds. */
export type ReadBack = (target: Target) => FieldReport

/** The adapter for one kind of control. `set` throws a Refusal if the value will not do. */
export interface Widget {
  /** What a field's `adapter` calls it. Stored pages hold these names. */
  name: Kind
  set(target: Target, job: Job): ReadBack | Promise<ReadBack>
  isEmpty(target: Target): boolean
  choices?(target: Target, job: Job): Choice[] | Promise<Choice[]>
}

export const verdict = (isRight: boolean, value: FieldReport['value']): FieldReport =>
  isRight ? { status: 'ok', value } : { status: 'rejected', value, message: 'The page did not keep the value' }

export function listVerdict(held: string[], wanted: string[]): FieldReport {
  const kept = wanted.filter((item) => held.includes(item)).length
  if (kept === wanted.length && held.length === kept) return { status: 'ok', value: wanted }
  return { ...verdict(false, held), ...(kept > 0 && { status: 'partial' }) }
}

const NOT_THE_VALUE =
  'label, legend, [role=listbox], [role=dialog], [role=alert], [aria-live], svg, style, select, [class*=placeholder]:not(.el-select__placeholder), .is-transparent, [class*=A11yText], [data-placeholder], [data-empty=true]'

/** What is drawn around a control as a part of it: the box with its chosen text or its chips. */
function shellOf(control: HTMLElement): HTMLElement {
  const isOtherField = (other: HTMLElement) =>
    !control.contains(other) &&
    !other.matches('button') &&
    !other.closest('[role=listbox], [role=dialog]') &&
    isUsable(other)
  const isApart = (outer: HTMLElement) =>
    outer.localName === 'form' ||
    queryAll(outer, CONTROL).some(isOtherField) ||
    queryAll(outer, 'label, [class*=error], [class*=explain], [class*=helper]').some(
      (other) => !other.contains(control),
    ) ||
    byIds(control, 'aria-describedby').some((other) => outer.contains(other) && !other.matches(NOT_THE_VALUE))
  const outers = upward(control, control.localName === 'input' ? 5 : 0)
  const end = outers.findIndex((outer, index) => index > 0 && isApart(outer))
  return outers.at(end < 0 ? -1 : end - 1) ?? control
}

/** The pieces of text that a widget shows as its value. */
export function shownBy(control: HTMLElement): string[] {
  if (control.matches('[data-placeholder], [data-empty=true]')) return []
  const typed = control.localName === 'input' ? (control as HTMLInputElement).value.trim() : ''
  return [typed, ...textsIn(shellOf(control), NOT_THE_VALUE)].filter(Boolean)
}
