import type { PersonaAnswer, PersonaQuestion } from '../../hooks/eval.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import { withScratchDir } from '../../lib/core/files/scratch.ts'
import { fillTemplate } from '../../lib/core/files/template.ts'
import { mappingOf } from '../../lib/core/mapping.ts'

const SCHEMA = {
  type: 'object',
  required: ['done', 'reply'],
  properties: {
    done: { type: 'boolean', description: 'True if the assistant has finished and needs nothing from you.' },
    reply: { type: 'string', description: 'What you type back. Empty if done.' },
  },
}

const NO_PERSONA = 'An ordinary user, with no preferences beyond what the request says.'

/** A question as a user would see it: after what led up to it, and with its options. */
function showQuestion({ question, options, descriptions = [], multiSelect, context }: PersonaQuestion): string {
  const lines = options.map((option, at) => `- ${[option, descriptions[at]].filter(Boolean).join(': ')}`)
  const rule = multiSelect ? 'Pick any number of these, with commas between them' : 'Pick one of these'
  const choices = lines.length > 0 && `${rule}, or type something else:\n${lines.join('\n')}`
  return [context, question, choices].filter(Boolean).join('\n\n')
}

/** Has a model with no tools answer as the scenario's user. */
export async function replyInPersona(asked: PersonaQuestion, ctx: HookContext): Promise<PersonaAnswer> {
  const { persona, task, earlier } = asked
  const prompt = fillTemplate('prompts/persona.md', {
    persona: persona || NO_PERSONA,
    task,
    earlier: earlier.map((one) => `Question: ${one.question}\nYour answer: ${one.answer}`).join('\n\n') || 'None.',
    question: showQuestion(asked),
  })
  // Away from the project, whose CLAUDE.md and skills a user would not be reciting.
  const result = await withScratchDir((cwd) =>
    ctx.runAgent({
      purpose: 'persona',
      prompt,
      cwd,
      schema: SCHEMA,
      keepTranscript: false,
      cleanRoom: true,
      ephemeral: true,
    }),
  )
  if (result.outcome !== 'success') throw new Error(result.error ?? result.outcome)
  // An agent that cannot give a structured answer says its reply as plain text.
  const { done, reply } = result.answer === undefined ? { done: false, reply: result.text } : mappingOf(result.answer)
  if (done === true) return { done }
  if (typeof reply === 'string' && reply.trim() !== '') return { reply }
  throw new Error('it gave no answer')
}
