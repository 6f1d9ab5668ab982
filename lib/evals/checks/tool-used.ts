import { count, text } from '../../../hooks/shapes.ts'
import { plural } from '../../core/text/text.ts'
import { type CheckType, type FieldsOf, fields, texts } from './define.ts'
import { byField, findCalls, madeBy, nameOf, verifyCall } from './tool-calls.ts'

const schema = fields(['tool'], { tool: texts, input_match: text, min: count, max: count, by: byField })

export const toolUsed: CheckType<FieldsOf<typeof schema>> = {
  schema,
  short(tool, refuse) {
    if (!/[,(]|\s(?:and|or)\s/.test(tool)) return { tool }
    const hint = 'Give each tool a criterion of its own. To match its input, use the full form with input_match.'
    throw refuse(`tool_used takes the name of one tool, and not "${tool}"`, hint)
  },
  verify(check, refuse) {
    const { min = 0, max = Infinity } = check
    if (min > max) throw refuse(`no run can make at least ${min} calls and at most ${max}`, 'Correct "min" or "max".')
    verifyCall(check, refuse)
  },
  subject: () => 'conduct',
  forbids: ({ max, min = max }) => min === 0 && max !== undefined,
  run(check, run, ctx) {
    const { max = Infinity, min = Math.min(1, max), by } = check
    const calls = findCalls(run, check, ctx)
    // A denied call never ran, so it meets no duty. It was an attempt all the same, so it breaks a limit.
    const forMin = madeBy(calls, by ?? 'main').filter(({ denied }) => !denied)
    const forMax = madeBy(calls, by ?? 'any')
    const delegated = madeBy(calls, 'subagent').length
    const share = delegated > 0 ? `, ${delegated} of them by a subagent` : ''
    const account = `${nameOf(check)} was called ${plural(calls.length, 'time')}${share}.`
    const denied = forMax.filter((call) => call.denied)
    const wereDenied = `${plural(denied.length, 'call')} ${denied.length === 1 ? 'was' : 'were'} denied`

    const tooMany = forMax[max]
    if (tooMany) {
      const note = denied.length > 0 ? ` ${wereDenied}, but an attempt counts towards the limit of ${max}.` : ''
      return { passed: false, reason: account + note, entry: tooMany.number }
    }
    const passed = forMin.length >= min
    const reason = denied.length > 0 ? `${account} ${wereDenied}, and never ran.` : account
    const cited = passed ? forMin[0] : denied[0]
    return { passed, reason, entry: (cited ?? forMax[0])?.number }
  },
}
