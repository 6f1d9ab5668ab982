import type { AgentPause } from '../../../hooks/agent.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import type { Scenario } from '../plan-schema.ts'
import { readAnswers, writeAnswers } from '../store.ts'

/** How far from its end a message's last question may be: options or a closing line often follow it. */
const TAIL_CHARACTERS = 600

/** A question mark, or a request for an answer without one. */
const ASKS =
  /[?？؟][*_"')\s]*$|\bplease (tell|provide|confirm|specify|choose|clarify|share)\b|\b(let me know|tell me) (which|what|who|where|when|how)\b/i

/** The questions with which a message ends; none if the agent is not waiting. */
export function closingQuestions(message: string): string[] {
  const prose = message
    .replace(/```.*?```/gs, '')
    .replace(/`([^`\n]*)`/g, (_, code: string) => code.replaceAll('?', ''))
  const sentences = (text: string) =>
    text.split(/\n|(?<=[.!?][*_"')]{0,3}) +|(?<=[。！？؟])/).filter((part) => ASKS.test(part))
  return sentences(prose.slice(-TAIL_CHARACTERS)).length > 0 ? sentences(prose) : []
}

/** The same question, whatever its case, punctuation and lead-in. */
const keyOf = (questions: string[]) =>
  questions
    .join(' ')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()

/** The users of an eval. Each gives one answer to one question, in every arm, and after a resume too. */
export function createSimulatedUsers(runDir: string) {
  // An answer that held a secret was stored masked, and must be asked for again.
  const answers = readAnswers(runDir).filter(({ answer }) => !isMasked(answer ?? ''))
  const queues = new Map<string, Promise<unknown>>()

  async function ask(
    { id, task }: Scenario,
    key: string,
    pause: AgentPause,
    ctx: Context,
  ): Promise<string | undefined> {
    const own = answers.filter(({ scenario }) => scenario === id)
    const known = own.find((entry) => entry.key === key)
    if (known) return known.answer ?? undefined
    const earlier = own.flatMap(({ question, answer }) => (answer === null ? [] : [{ question, answer }]))
    const { kind, text: question, options } = pause
    const result = await ctx.bus.call(
      'personaReply',
      { persona: task.persona, task: task.prompt, kind, question, options, earlier },
      ctx,
    )
    if (!result)
      throw new UserError('eval.no-persona', 'No plugin answered personaReply', {
        hint: 'Take "persona" out of `disable`.',
      })
    const answer = 'reply' in result ? result.reply : null
    answers.push({ scenario: id, key, question: closingQuestions(question).join(' ') || question, answer })
    const { mask } = await ctx.secrets()
    writeAnswers(
      runDir,
      answers.map((entry) => ({ ...entry, question: mask(entry.question), answer: mask(entry.answer) })),
    )
    return answer ?? undefined
  }

  /** The user's answer; `undefined` if nothing was asked, or the user has no more to say. `asked` is this run's own list. */
  return async (scenario: Scenario, pause: AgentPause, asked: string[], ctx: Context): Promise<string | undefined> => {
    // The key is stored, and no secret could be found in it once its case and punctuation are gone.
    const text = (await ctx.secrets()).mask(pause.text)
    const questions = closingQuestions(text)
    const words = keyOf(questions.length > 0 ? questions : [text])
    // "Is this OK?" after a second draft is a new question, and the same one in every run that gets that far.
    const key = `${words} #${asked.filter((earlier) => earlier === words).length}`
    asked.push(words)
    // One at a time, so that two runs which ask at once get one answer.
    const answer = (queues.get(scenario.id) ?? Promise.resolve()).then(() => ask(scenario, key, pause, ctx))
    queues.set(
      scenario.id,
      answer.catch(() => {}),
    )
    return answer
  }
}

export type SimulatedUsers = ReturnType<typeof createSimulatedUsers>
