import type { LiveForm, Page } from './page-schema.ts'

// What passes between a command and the code that runs in a page.

export const FILL_STATUSES = ['ok', 'partial', 'rejected', 'ambiguous', 'missing', 'manual', 'unknown'] as const

/** Stands for whichever option comes first, where a sample value cannot be known beforehand. */
export const ANY_OPTION = '\0any'

/** How each kind of condition reads in a sentence. */
export const CONDITION_WORDS = { is: 'is', 'is-not': 'is not', set: 'is set', unset: 'is not set' }

type Field = Page['fields'][number]

/** What is empty or false is left out, to keep the script short. */
export type FillField = Pick<Field, 'key'> & Partial<Omit<Field, 'description' | 'notes' | 'sources'>>

export interface Box {
  x: number
  y: number
  width: number
  height: number
}

export interface Layout {
  viewport: { width: number; height: number }
  fields: ({ key: string; view: string | null } & Box)[]
}

export interface FillPage extends Pick<Page, 'route' | 'open' | 'views' | 'groups' | 'manual' | 'address'> {
  fields: FillField[]
  /** The text of the submit button. */
  submit?: string
  layout?: Layout
}

export interface FillOptions {
  /** The longest wait for a field or an option to appear. Default: 5,000. */
  timeoutMs?: number
  /** Type passwords too, as for a test account. */
  passwords?: boolean
}

export interface FieldReport {
  status: (typeof FILL_STATUSES)[number]
  /** What the page holds. */
  value: string | number | boolean | string[] | null
  message?: string
  candidates?: string[]
}

export interface FillReport {
  ok: boolean
  /** Why nothing was set. */
  refused?: string
  fields: Record<string, FieldReport>
  required_empty: string[]
  errors: string[]
  warnings: string[]
}

/** What a field looks like in the browser. */
export interface MeasuredField extends Box {
  key: string
  /** Only if the page marks it so. */
  required?: true
  options?: Field['options']
  locators: Field['locators']
}

export type LiveField = LiveForm['fields'][number]

/** A field as the page shows it at one moment. */
export interface ShownField extends LiveField {
  /** Why it cannot be set now. */
  obstacle?: string
}

/** How the form on the page differs from what a skill knows of it. */
export interface FormChanges {
  unknown: { key: string; label: string }[]
  /** For each of the skill's fields that shows: its label on the page if that is another, and else `null`. */
  labels: Record<string, string | null>
  /** The chosen options that are not called what the skill calls them. */
  options: { key: string; value: string; was: string; now: string }[]
}

/** What the page would send for a field. */
export interface HeldValue {
  /** The names of its controls, and of the hidden ones that stand for them. */
  names: string[]
  /** What those hidden ones hold, or the `value` of its checkbox. */
  values: string[]
}

/** What a page shows before or after a submit. */
export interface PageNews {
  hasForm: boolean
  messages: { text: string; tone: 'bad' | 'good' | 'calm' | 'unclear' }[]
  /** Its text, without what stands in menus, labels and controls. */
  lines: string[]
  headings: string[]
  /** The text of each open dialog. */
  dialogs: string[]
  /** What the hidden inputs of its forms hold. */
  hidden: string[]
}
