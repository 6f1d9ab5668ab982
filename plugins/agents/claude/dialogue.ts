// The user's side of the CLI's stream-json input.

import type { AgentRequest } from '../../../hooks/agent.ts'
import type { RunningProcess } from '../../../hooks/process.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { type Fields, textOf } from './stream.ts'

type Reply = NonNullable<AgentRequest['reply']>

const jsonLine = (message: object) => `${JSON.stringify(message)}\n`

/** With `verbatim`, the CLI attaches no file that the text mentions with `@`. */
export const userMessage = (blocks: string[], verbatim: boolean) =>
  jsonLine({
    type: 'user',
    message: { role: 'user', content: blocks.map((text) => ({ type: 'text', text })) },
    ...(verbatim && { client_composed: true }),
  })

/** Questions are answered. Any other tool that asks was not granted, and nobody is here to grant it. */
async function answerToolRequest(request: Fields, reply: Reply): Promise<object> {
  if (request.tool_name !== 'AskUserQuestion') return { behavior: 'deny', message: 'This tool call was not granted.' }
  const input = mappingOf(request.input)
  const answers: Record<string, string> = {}
  for (const question of itemsOf(input.questions).map(mappingOf)) {
    const text = textOf(question.question)
    const options = itemsOf(question.options).map((option) => textOf(mappingOf(option).label))
    const answer = await reply({ kind: 'question', text, options })
    if (answer === undefined) return { behavior: 'deny', message: 'The user did not answer.' }
    answers[text] = answer
  }
  return { behavior: 'allow', updatedInput: { ...input, answers } }
}

/** Plays the user's part where a line of the stream calls for it. */
export async function respondAsUser(line: Fields, reply: Reply, cli: RunningProcess): Promise<void> {
  if (line.type === 'control_request') {
    const response = await answerToolRequest(mappingOf(line.request), reply)
    cli.write(
      jsonLine({ type: 'control_response', response: { subtype: 'success', request_id: line.request_id, response } }),
    )
  } else if (line.type === 'result') {
    const next = line.is_error ? undefined : await reply({ kind: 'turn', text: textOf(line.result), options: [] })
    if (next === undefined) cli.endInput()
    else cli.write(userMessage([next], true))
  }
}
