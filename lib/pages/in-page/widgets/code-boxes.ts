import { ANY_OPTION } from '../../../../hooks/fill.ts'
import { blur, fire, focus, setValue } from '../act.ts'
import type { Target } from '../locate.ts'
import { oneOf, Refusal } from '../options.ts'
import { codeLengthOf } from '../stand-ins.ts'
import { nextTask } from '../wait.ts'
import { verdict, type Widget } from './widget.ts'

const codeIn = (boxes: Target) => boxes.map((box) => (box as HTMLInputElement).value).join('')

/** One code over several boxes, such as a one-time code or a licence key. */
export const codeBoxes: Widget = {
  name: 'code-boxes',
  isEmpty: (boxes) => codeIn(boxes) === '',
  async set(boxes, { value }) {
    const each = codeLengthOf(boxes[0])
    const length = each * boxes.length
    const given = oneOf(value) === ANY_OPTION ? '1'.repeat(length) : oneOf(value)
    // People write a code in groups.
    const code = given.length > length ? given.replace(/[\s-]/g, '') : given
    if (boxes.some((box) => box.matches('[readonly]'))) throw new Refusal('manual', 'It is read-only')
    if (code !== '' && code.length !== length) throw new Refusal('rejected', `It takes ${length} characters`)
    for (const [index, box] of boxes.entries()) {
      focus(box)
      setValue(box, code.slice(index * each, (index + 1) * each))
      fire(box, 'keyup')
      fire(box, 'change')
      await nextTask()
      blur(box)
    }
    return (now) => verdict(codeIn(now) === code, codeIn(now))
  },
}
