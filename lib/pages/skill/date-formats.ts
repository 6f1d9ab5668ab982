import { own } from '../../core/mapping.ts'

const DAY = { format: 'YYYY-MM-DD', sample: '2020-01-15' }
const BY_WIDGET = {
  month: { format: 'YYYY-MM', sample: '2020-01' },
  week: { format: 'YYYY-Www, as in 2020-W03', sample: '2020-W03' },
  'datetime-local': { format: 'YYYY-MM-DDTHH:MM', sample: '2020-01-15T10:30' },
}

/** How a date is written for this kind of control. */
export const dateFormatOf = (widget: string) => own(BY_WIDGET, widget) ?? DAY
