// The user's side of the CLI's stream-json input.

import type { AgentRequest } from '../../../hooks/agent.ts'
import type { RunningProcess } from '../../../hooks/process.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { type Fields, recordsOf, textOf } from '../common/fields.ts'
import { NO_ANSWER } from './stream.ts'
import type { Tally } from './tally.ts'

type Reply = NonNullable<AgentRequest['reply']>

/** These ask the user for no permission, only to go on. */
const PLAN_TOOLS = ['EnterPlanMode', 'ExitPlanMode']

const jsonLine = (message: object) => `${JSON.stringify(message)}\n`

export const controlResponse = ({ request_id }: Fields, response: object) =>
  jsonLine({ type: 'control_response', response: { subtype: 'success', request_id, response } })

/** With `verbatim`, the CLI attaches no file that the text mentions with `@`. */
export const userMessage = (blocks: string[], verbatim: boolean) =>
  jsonLine({
    type: 'user',
    message: { role: 'user', content: blocks.map((text) => ({ type: 'text', text })) },
    ...(verbatim && { client_composed: true }),
  })

/** Questions are answered, and plans approved. Any other tool that asks was not granted, and nobody is here to grant it. */
async function answerToolRequest(request: Fields, context: string, reply: Reply): Promise<object> {
  const input = mappingOf(request.input)
  if (PLAN_TOOLS.includes(textOf(request.tool_name))) return { behavior: 'allow', updatedInput: input }
  if (request.tool_name !== 'AskUserQuestion') return { behavior: 'deny', message: 'This tool call was not granted.' }
  const answers: Record<string, string> = {}
  for (const question of recordsOf(input.questions)) {
    const text = textOf(question.question)
    const offered = recordsOf(question.options)
    const answer = await reply({
      kind: 'question',
      text,
      options: offered.map(({ label }) => textOf(label)),
      descriptions: offered.map(({ description }) => textOf(description)),
      multiSelect: question.multiSelect === true,
      context,
    })
    if (answer === undefined) return { behavior: 'deny', message: NO_ANSWER }
    answers[text] = answer
  }
  return { behavior: 'allow', updatedInput: { ...input, answers } }
}

/** Plays the user's part where a line of the stream calls for it. */
export async function respondAsUser(line: Fields, tally: Tally, reply: Reply, cli: RunningProcess): Promise<void> {
  if (line.type === 'control_request') {
    const response = await answerToolRequest(mappingOf(line.request), tally.said.join('\n\n'), reply)
    cli.write(controlResponse(line, response))
  } else if (line.type === 'result') {
    const text = textOf(tally.result?.result)
    const next = line.is_error ? undefined : await reply({ kind: 'turn', text, options: [] })
    if (next === undefined) cli.endInput()
    else cli.write(userMessage([next], true))
  }
}
