import type { AgentPause } from '../../../hooks/agent.ts'
import type { TranscriptEntry } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { type Cost, totalCost } from '../../runs/cost.ts'
import type { Answer } from '../plan-schema.ts'
import type { ActiveRun, Round } from './job.ts'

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

/** Gives the user's answer; `undefined` if the user has no more to say. `asked` is one run's own list. */
export type SimulatedUser = (pause: AgentPause, asked: string[], ctx: Context) => Promise<string | undefined>

/** The user of a scenario, who gives one answer to one question in every arm. `save` gets each new one, masked. */
export function createSimulatedUser(round: Round, save: (answer: Answer) => Promise<void>): SimulatedUser {
  const { id, task } = round.scenario
  const answers = [...round.answers]
  let lastQuestion: Promise<unknown> = Promise.resolve()

  async function ask(key: string, { text, ...shown }: AgentPause, ctx: Context): Promise<string | undefined> {
    const known = answers.find((entry) => entry.key === key)
    if (known) return known.answer ?? undefined
    const earlier = answers.flatMap(({ question, answer }) => (answer === null ? [] : [{ question, answer }]))
    const script = [task.prompt, ...(task.turns ?? [])].join('\n\n')
    const payload = { ...shown, persona: task.persona, task: script, question: text, earlier }
    const result = await ctx.bus.call('personaReply', payload, ctx)
    if (!result) {
      const hint = 'Take "persona" out of `disable`.'
      throw new UserError('eval.no-persona', 'No plugin answered personaReply', { hint })
    }
    const question = closingQuestions(text).join(' ') || text
    const answer = 'reply' in result ? result.reply : null
    answers.push({ scenario: id, key, question, answer })
    const { mask } = await ctx.secrets()
    await save({ scenario: id, key, question: mask(question), answer: mask(answer) })
    return answer ?? undefined
  }

  return async (pause, asked, ctx) => {
    // The key is stored, and no secret could be found in it once its case and punctuation are gone.
    const text = (await ctx.secrets()).mask(pause.text)
    const questions = closingQuestions(text)
    const words = keyOf(questions.length > 0 ? questions : [text])
    // "Is this OK?" after a second draft is a new question, and the same one in every run that gets that far.
    const key = `${words} #${asked.filter((earlier) => earlier === words).length}`
    asked.push(words)
    // One at a time, so that two runs which ask at once get one answer.
    const answer = lastQuestion.then(() => ask(key, pause, ctx))
    lastQuestion = answer.catch(() => {})
    return answer
  }
}

/** The user's side of one run: the scripted turns first, and the simulated user for all else. */
export interface Dialogue {
  reply(pause: AgentPause): Promise<string | undefined>
  cost: Required<Cost>
  /** The agent had more questions than the user may answer. */
  capped: boolean
  /** Why the user could not answer, and the kind of question that it was. */
  failure?: unknown
  failedOn?: AgentPause['kind']
}

export function createDialogue({ round, user, worker }: ActiveRun, ctx: Context): Dialogue {
  const script = [...(round.scenario.task.turns ?? [])]
  const asked: string[] = []
  const dialogue: Dialogue = { reply, cost: totalCost([]), capped: false }
  const userCtx = worker.metered(ctx, (cost) => {
    dialogue.cost = totalCost([dialogue.cost, cost])
  })
  let replies = 0

  async function reply(pause: AgentPause): Promise<string | undefined> {
    if (dialogue.failure) return undefined
    if (pause.kind === 'turn' && script.length > 0) return script.shift()
    if (pause.kind === 'turn' && closingQuestions(pause.text).length === 0) return undefined
    dialogue.capped = ++replies > ctx.config.evals.maxReplies
    if (dialogue.capped) return undefined
    try {
      return await user(pause, asked, userCtx)
    } catch (error) {
      dialogue.failure = error
      dialogue.failedOn = pause.kind
      return undefined
    }
  }
  return dialogue
}

/** Why a run is not whole, if it lacks a scripted turn. It goes by the transcript, which a recording has too. */
export function findMissedTurn(transcript: TranscriptEntry[], turns: string[] = []): string | undefined {
  // The first is the prompt.
  const sent = transcript.filter(({ kind, subagent }) => kind === 'user' && !subagent).slice(1)
  const lastAct = transcript.findLast(({ kind }) => kind !== 'user')?.number ?? 0
  const answered = sent.filter(({ number }) => number < lastAct).length
  if (answered >= turns.length) return undefined
  const remedy = 'A plugin that answers claudeInvoke must call request.reply after each turn, and send what it gives'
  return `The agent answered ${answered} of the ${turns.length} scripted turns. ${remedy}`
}
