import { ANY_OPTION } from '../../../../hooks/fill.ts'
import { blur, fire, focus, setValue } from '../act.ts'
import { queryAll, rootOf } from '../dom.ts'
import { type Choice, choose, exact, oneOf, orSample, Refusal } from '../options.ts'
import { nextFrame, REACTION_MS } from '../wait.ts'
import { choicesIn, pressChoice } from './list.ts'
import { withPopup } from './popup.ts'
import { awaitResults, probe, typeSearch } from './search.ts'
import { type Job, shownBy, verdict, type Widget } from './widget.ts'

const SUGGESTION = '[role=option], .ui-menu-item, .tt-suggestion, .ant-select-item-option'
const ID_SUFFIX = /[-_.[]?(id|code|key|value|name|label|text|search|display)\]?$/i

/** The hidden inputs in which a page keeps what was picked: those named after the box, or an id right beside it. */
function idInputsOf(box: HTMLInputElement): HTMLInputElement[] {
  const stemsOf = ({ name, id }: HTMLInputElement) =>
    [name, id].map((text) => text.replace(ID_SUFFIX, '').toLowerCase()).filter(Boolean)
  const controls = queryAll(box.form ?? rootOf(box), 'input, select, textarea') as HTMLInputElement[]
  const hidden = controls.filter(({ type, name }) => type === 'hidden' && !/csrf|token|nonce|^_/i.test(name))
  const isNamesake = (one: HTMLInputElement, other: HTMLInputElement) =>
    stemsOf(one).some((stem) => stemsOf(other).includes(stem))
  const namesakes = hidden.filter((input) => isNamesake(input, box))
  if (namesakes.length > 0) return namesakes
  return hidden.filter((input) => {
    const isBeside = Math.abs(controls.indexOf(input) - controls.indexOf(box)) === 1
    const isAnothers = controls.some((other) => other.type !== 'hidden' && isNamesake(input, other))
    // A box with no name sends nothing itself. A plain `id` is the record's own.
    return isBeside && !isAnothers && input.name !== 'id' && (box.name === '' || /([-_[]id\]?|Id)$/.test(input.name))
  })
}

const idsOf = (box: HTMLElement) =>
  idInputsOf(box as HTMLInputElement)
    .map(({ value }) => value)
    .join('')

/** Types a text, and picks the suggestion that is exactly that. If there is none, it gives those that showed. */
function typeAndPick(box: HTMLInputElement, text: string, job: Job): Promise<{ picked?: Choice; shown: Choice[] }> {
  const needsPick = idInputsOf(box).length > 0
  return withPopup(box, SUGGESTION, async (popup) => {
    const found = () => exact(choicesIn(popup), text, job.field)
    const isFound = () => found().length > 0
    focus(box)
    if (text === ANY_OPTION) await probe(box, isFound, job)
    if (text !== ANY_OPTION || !isFound()) typeSearch(box, orSample(text))
    await nextFrame()
    if (text !== '') await awaitResults(isFound, job)
    // Suggestions may come in a way that we cannot see, and only a page that needs a pick is worth the wait.
    if (text !== '' && needsPick) await awaitResults(() => popup.items().length > 0, job, job.timeoutMs - REACTION_MS)
    const shown = choicesIn(popup)
    const [first, second] = text === '' ? [] : found()
    const picked = second && needsPick ? choose(shown, text, job.field) : first
    if (picked) pressChoice(picked)
    else fire(box, 'change')
    return { picked, shown }
  })
}

/** What the start of a text brings up, for one that brought up nothing. */
const suggestionsNear = (box: HTMLInputElement, text: string, job: Job) =>
  withPopup(box, SUGGESTION, async (popup) => {
    typeSearch(box, text.slice(0, 3))
    await awaitResults(() => popup.items().length > 0, job)
    return choicesIn(popup)
  })

/** A text box that suggests. Some take any text, and some count only what was picked. */
export const suggestions: Widget = {
  name: 'suggestions',
  isEmpty: ([box]) => (idInputsOf(box as HTMLInputElement).length > 0 ? idsOf(box) === '' : shownBy(box).length === 0),
  async set([control], job) {
    const box = control as HTMLInputElement
    const given = oneOf(job.value)
    const before = { text: box.value, ids: idsOf(box) }
    const needsPick = idInputsOf(box).length > 0
    const { picked, shown } = await typeAndPick(box, given, job)
    const text = picked?.label ?? orSample(given)
    const message = given === ANY_OPTION ? 'No suggestion could be made to show' : `No suggestion is exactly "${text}"`
    // An id that is left from an earlier pick does not stand for this text.
    const isStale = (now: HTMLElement) => !picked && text !== before.text && ![text, ''].includes(idsOf(now))
    const hasId = (now: HTMLElement) =>
      text === '' ? idsOf(now) === '' : idsOf(now) !== '' && !(isStale(now) && idsOf(now) === before.ids)
    if (needsPick && !picked && text !== '' && !hasId(box)) {
      const near = shown.length > 0 ? shown : await suggestionsNear(box, text, job)
      // Typing may have made the page drop what was picked before.
      if (before.ids !== idsOf(box)) await typeAndPick(box, before.text, job)
      else setValue(box, before.text)
      blur(box)
      throw new Refusal(
        'rejected',
        `${message}, and the page needs one to be picked`,
        near.map(({ label }) => label),
      )
    }
    const afterPick = { text: box.value, ids: idsOf(box) }
    return ([now]) => {
      const held = (now as HTMLInputElement).value
      // After a pick, a page may show the choice beside the box, or in other words than its list did.
      const isReworded = held === afterPick.text && idsOf(now) === afterPick.ids && afterPick.ids !== before.ids
      const isPicked = picked && (isReworded || shownBy(now).some((name) => [text, picked.title, given].includes(name)))
      if (held !== text && !isPicked)
        return {
          ...verdict(false, held),
          ...(!picked && { message, candidates: shown.slice(0, 20).map(({ label }) => label) }),
        }
      return verdict(!needsPick || hasId(now), held || text)
    }
  },
}
