import type { FillField } from '../../../../hooks/fill.ts'
import type { Target } from '../locate.ts'
import { codeBoxes } from './code-boxes.ts'
import { codeEditor } from './code-editor.ts'
import { cascader, combobox } from './combobox.ts'
import { datePicker, timePicker } from './date.ts'
import { kindOf } from './kinds.ts'
import { fileInput, nativeSelect, textBox } from './native.ts'
import { richText } from './rich-text.ts'
import { skinnedSelect } from './skinned-select.ts'
import { dateParts, slider } from './stepped.ts'
import { suggestions } from './suggestions.ts'
import { tagInput } from './tags.ts'
import { tickGroup, toggle } from './ticks.ts'
import { transfer } from './transfer.ts'

/** In a skill's script, this list has only what the page needs: build/fill-runtime.ts takes it apart. */
const ADAPTERS = [
  cascader,
  codeBoxes,
  codeEditor,
  combobox,
  dateParts,
  datePicker,
  fileInput,
  nativeSelect,
  richText,
  skinnedSelect,
  slider,
  suggestions,
  tagInput,
  textBox,
  tickGroup,
  timePicker,
  toggle,
  transfer,
]

/** The adapter for a control, unless there is none or the script was made without it. */
export function widgetFor(target: Target, field: FillField) {
  const kind = kindOf(target, field)
  return ADAPTERS.find(({ name }) => name === kind)
}
