import type { FillField } from '../../../../hooks/fill.ts'
import type { Target } from '../locate.ts'
import { cascader, combobox } from './combobox.ts'
import { datePicker, timePicker } from './date.ts'
import { fileInput, select, textBox } from './native.ts'
import { richText } from './rich-text.ts'
import { dateParts, slider } from './stepped.ts'
import { tickGroup, toggle } from './ticks.ts'
import { transfer } from './transfer.ts'

/** The first that fits is used. */
const WIDGETS = [
  select,
  fileInput,
  toggle,
  transfer,
  tickGroup,
  slider,
  dateParts,
  datePicker,
  timePicker,
  richText,
  cascader,
  combobox,
  textBox,
]

export const widgetFor = (target: Target, field: FillField) => WIDGETS.find((widget) => widget.fits(target, field))
