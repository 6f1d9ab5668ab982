import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { printable } from '../../core/text/text.ts'
import { openQuestions, parseAnswer } from '../sources/developer.ts'
import { readAnswers } from '../workspace/answers.ts'
import { generatedSkills, readPage, withPageLock, writeStored } from '../workspace/workspace.ts'
import { appCommandLine, regenerateLine } from './command-lines.ts'

function readQuestions(skill: string, ctx: Context) {
  const { route, questions } = readPage(skill, ctx)
  const answers = readAnswers(skill, ctx)
  return questions.map(({ id, about, key, fact, text }) => {
    const answer = answers.find((given) => given.about === about)?.text ?? null
    return { id, skill, route, key, fact, text, answer }
  })
}

/** What only the developer can say. */
export async function listQuestions({ skill, all }: { skill?: string; all?: boolean }, ctx: Context): Promise<Outcome> {
  const skills = skill === undefined ? generatedSkills(ctx) : [skill]
  const questions = skills.flatMap((name) => readQuestions(name, ctx)).filter(({ answer }) => all || answer === null)
  const lines = questions.map(({ id, text, answer }) =>
    printable(`${id}\n  ${text}${answer === null ? '' : `\n  Answered: ${answer}`}`),
  )
  const text =
    lines.length > 0
      ? `${lines.join('\n')}\n\nTo answer one: ${appCommandLine(ctx, 'answer', 'ID', 'TEXT')}`
      : `No open questions in ${ctx.root}.`
  return { fields: { questions, total: questions.length }, text }
}

/** Keeps an answer by what it is about, in place of any earlier one. */
export async function answerQuestion({ id, text }: { id: string; text: string }, ctx: Context): Promise<Outcome> {
  const [skill = ''] = id.split(':')
  const question = generatedSkills(ctx).includes(skill)
    ? readPage(skill, ctx).questions.find((other) => other.id === id)
    : undefined
  if (!question) {
    const known = generatedSkills(ctx)
      .flatMap((name) => readQuestions(name, ctx))
      .map((other) => other.id)
    throw new UserError('question.missing', `There is no question "${id}" in ${ctx.root}`, {
      hint: didYouMean(id, known, '`skillgendev questions` lists them.'),
    })
  }
  const answer = parseAnswer(question, (await ctx.secrets()).mask(text))
  return withPageLock(skill, ctx, () => {
    const others = readAnswers(skill, ctx).filter(({ about }) => about !== answer.about)
    const answers = [...others, answer].sort((a, b) => (a.about < b.about ? -1 : 1))
    writeStored('answers.json', skill, { answers }, ctx)
    const page = readPage(skill, ctx)
    const apply = regenerateLine(page, ctx)
    const kept = answer.fact === 'note' ? 'Kept as a note' : 'Kept'
    return {
      fields: { id, answer: answer.text, open_questions: openQuestions(page, answers).length, apply },
      text: `${kept}. To write it into the skill, run:\n${apply}`,
    }
  })
}
