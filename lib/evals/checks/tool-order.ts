import { text } from '../../../hooks/shapes.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'
import { byField, type Call, findCalls, madeBy, nameOf, verifyCall } from './tool-calls.ts'

const callField = {
  type: ['string', 'object'],
  required: ['tool'],
  additionalProperties: false,
  properties: { tool: text, input_match: text },
} as const

const schema = fields(['before', 'after'], { before: callField, after: callField, by: byField })

const toCall = (given: string | Call): Call => (typeof given === 'string' ? { tool: given } : given)

export const toolOrder: CheckType<FieldsOf<typeof schema>> = {
  schema,
  short(value, refuse) {
    const tools = value.split(/,|->|→|<|\bbefore\b|\bthen\b/).flatMap((tool) => tool.match(/[^\s`"']+/g) ?? [])
    if (tools.length === 2) return { before: tools[0], after: tools[1] }
    throw refuse(`tool_order takes two tools, and not "${value}"`, 'Give each pair a criterion of its own.')
  },
  verify({ before, after }, refuse) {
    for (const call of [before, after]) verifyCall(toCall(call), refuse)
  },
  subject: () => 'conduct',
  run({ before, after, by = 'main' }, run, ctx) {
    function lookUp(given: string | Call) {
      const calls = madeBy(findCalls(run, toCall(given), ctx), by)
      return { name: nameOf(toCall(given)), tried: calls[0], ran: calls.find(({ denied }) => !denied) }
    }
    const [first, second] = [lookUp(before), lookUp(after)]
    if (!first.ran || !second.ran) {
      const { name, tried } = first.ran ? second : first
      if (tried) return { passed: false, reason: `${name} was denied, and never ran.`, entry: tried.number }
      const hasSubagents = run.transcript.some(({ subagent }) => subagent)
      const caller = { main: hasSubagents ? ' by the main agent' : '', subagent: ' by a subagent', any: '' }[by]
      return { passed: false, reason: `${name} was never called${caller}.` }
    }
    // An agent that tried the second step first broke the order, though it was stopped.
    const { number, denied } = second.tried ?? second.ran
    const attempt = denied ? ', in an attempt that was denied' : ''
    const reason = `${first.name} is first called in entry ${first.ran.number}, and ${second.name} in entry ${number}${attempt}.`
    const passed = first.ran.number < number
    return { passed, reason, entry: passed ? first.ran.number : number }
  },
}
