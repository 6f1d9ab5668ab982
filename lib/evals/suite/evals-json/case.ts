// Reads one case of an evals.json.

import type { Draft, DraftCriterion } from '../scenario.ts'
import { forbid, readAssertion } from './assertion.ts'
import { literalCheck } from './exact.ts'
import { CASE_LABELS, CRITERIA, PROMPTS } from './keys.ts'
import type { Loading } from './loading.ts'
import { Fault, type Value } from './value.ts'
import { type CaseContext, readWorkspace } from './workspace.ts'

interface CaseOptions extends Omit<CaseContext, 'leaveOut'> {
  id: string
  readLoading(item: Value): Loading
}

/** What the grader is told, with the words that introduce each. */
const NOTES = {
  expected_output: 'The expected output',
  ground_truth: 'The expected output',
  trap: 'The mistake that this case invites',
  note: 'A note',
  notes: 'A note',
}

const NOT_LOADED: DraftCriterion = {
  text: 'The agent does not load the skill',
  check: { type: 'skill_loaded', loaded: false },
}

function readTurn(turn: Value, { leaveOut }: CaseContext): string {
  const role = turn.takeText(['role']) ?? 'user'
  if (!/^(?:user|human)$/i.test(role))
    throw new Fault(turn, `it has a turn by "${role}"`, "Only the user's turns can be scripted, so remove the others.")
  const text = turn.text ?? turn.takeText([...PROMPTS, 'content', 'message', 'user', 'text'])
  if (!text) throw new Fault(turn, 'a turn has no text', 'Give each turn as a string.')
  for (const field of turn.unread(/^(?:id|turn|name)$/)) leaveOut(field, `"${field.key}" of a turn is not used.`)
  return text
}

/** All that the user says, with the prompt first. */
function readMessages(item: Value, context: CaseContext): string[] {
  const prompt = item.takeText(PROMPTS)
  const turns = item.takeItems(['turns']).map((turn) => readTurn(turn, context))
  return prompt === undefined || prompt === turns[0] ? turns : [prompt, ...turns]
}

function readSolution(item: Value, { leaveOut }: CaseContext): Draft['solution'] {
  const solution = item.take(['solution'], ({ type }) => type === 'string' || type === 'object')
  if (!solution) return undefined
  // Bare text is never taken for a command.
  if (solution.text)
    return /^(?:diff --git |--- )/.test(solution.text) ? { patch: solution.text } : { answer: solution.text }
  const parts = ['patch', 'command', 'answer'].flatMap((key) => {
    const text = solution.takeText([key])
    return text ? [[key, text]] : []
  })
  for (const field of solution.unread())
    leaveOut(field, `"${field.key}" of the solution is not used. Give a patch, a command or an answer, as text.`)
  return parts.length > 0 ? Object.fromEntries(parts) : undefined
}

const asText = (value: Value) => value.text ?? JSON.stringify(value.plain)

function readCriteria(item: Value, { leaveOut }: CaseContext): DraftCriterion[] {
  const faults: Fault[] = []
  const readEach = (entries: Value[], read: (entry: Value) => DraftCriterion) =>
    entries.flatMap((entry) => {
      try {
        return read(entry)
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault
        faults.push(fault)
        leaveOut(entry, `An entry of "${entry.key}" is not graded: ${fault.reason}.`)
        return []
      }
    })
  const listed = item.takeItems(CRITERIA)
  const expected = listed.length > 0 ? undefined : item.take(['expected_output', 'ground_truth'])
  const criteria = [
    ...readEach(listed, readAssertion),
    ...(expected ? [{ text: asText(expected) }] : []),
    ...readEach(item.takeItems(['must_not']), (entry) => forbid(readAssertion(entry))),
    ...readEach(item.takeItems(['must_contain']), (entry) => literalCheck(entry, 'all')),
    ...readEach(item.takeItems(['must_not_contain']), (entry) => literalCheck(entry, 'none')),
  ]
  if (criteria.length === 0 && faults[0]) throw faults[0]
  return criteria
}

function readNotes(item: Value): string {
  const notes = Object.entries(NOTES).flatMap(([key, label]) => {
    const note = item.take([key])
    return note ? `${label}: ${asText(note)}` : []
  })
  return notes.join('\n\n')
}

function refuseIfOff(item: Value): void {
  const off = item.take(['skip', 'disabled'])
  const on = item.take(['enabled'])
  if (off?.flag || on?.flag === false)
    throw new Fault(item, 'it is switched off', `Remove "${(off ?? on)?.key}" to run it.`)
}

export function readCase(item: Value, { id, file, skillDir, readLoading }: CaseOptions): Draft {
  const skipped: string[] = []
  const leaveOut = ({ line }: Value, sentence: string) => void skipped.push(`Line ${line}: ${sentence}`)
  const context = { file, skillDir, leaveOut }
  refuseIfOff(item)

  const [prompt, ...turns] = readMessages(item, context)
  if (!prompt) throw new Fault(item, 'there is no task prompt', 'Write what the user would type, as "prompt".')
  if (/(?:^|[\s`'"(])\/workspace\/(?:input|skills)\//.test(prompt))
    leaveOut(
      item,
      "The prompt names a folder under /workspace, which another tool's container has and these runs lack.",
    )
  const workspace = readWorkspace(item, prompt, context)

  const { shouldLoad, otherSkill } = readLoading(item)
  if (otherSkill)
    leaveOut(otherSkill, `Whether "${otherSkill.text}" loads is not checked, only that this skill does not.`)
  const criteria = [...readCriteria(item, context), ...(shouldLoad ? [] : [NOT_LOADED])]
  if (criteria.length === 0)
    throw new Fault(item, 'there are no criteria', 'List what must be true of a good run, as "expectations".')

  const name = item.takeText(['name', 'eval_name'])
  const notes = readNotes(item)
  const solution = readSolution(item, context)
  // These values ask for nothing.
  item.take(['weight'], ({ plain }) => plain === 1)
  item.take(['expected_script'], ({ text }) => text === 'None')
  for (const field of item.unread(CASE_LABELS))
    leaveOut(field, `"${field.key}" is not used in the runs or their grading.`)

  const task = { ...workspace, ...(turns.length > 0 && { turns }) }
  return { id, source: file, name, notes, task, criteria, skipped, solution }
}
