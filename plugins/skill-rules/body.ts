import { excerpt } from '../../lib/core/text/text.ts'
import { isLiteralDollar } from '../../lib/skills/invoke/arguments.ts'
import { proseLines, unfencedLines } from '../../lib/skills/markdown.ts'
import type { Check } from './rule.ts'

const MAX_BODY_LINES = 500

/** A marker, and not the word in a sentence or in quotes. */
const TODO =
  /(?<!["'“‘\w-])(?:TODO|FIXME)(?:\([^)]{0,40}\))?:|[[<]\s?(?:TODO|FIXME)\b(?![^\]]{0,80}\]\()|<!--\s*(?:TODO|FIXME)\b|^[\s>#*+\-\d.]{0,20}(?:[\w-]{1,40}: +["']?)?(?:TODO|FIXME)\b(?! ?(?:lists?|items?|comments?|markers?)\b)/

const checkLength: Check = ({ body, bodyLine }, report) => {
  let count = 1
  const text = body.trim()
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++
  if (count <= MAX_BODY_LINES) return
  const hint = `Keep it to ${MAX_BODY_LINES}, and move the detail into files under references/.`
  report('body-length', `The body has ${count} lines`, hint, { line: bodyLine + MAX_BODY_LINES })
}

const checkDollars: Check = ({ body, bodyLine, fields }, report) => {
  if (!/\$\d/.test(body)) return
  const takesArguments = fields.argumentHint !== undefined || fields.arguments !== undefined
  for (const [index, line] of body.split('\n').entries()) {
    const matches = line.includes('$') ? [...line.matchAll(/(?<!\\)\$\d+(?!\w)/g)] : []
    const match = matches.find(({ index: at }) => !takesArguments || isLiteralDollar(line, at))
    if (!match) continue
    const hint = `Write \\${match[0]} to keep it. If it is meant as an argument, declare argument-hint.`
    report('dollar-digit', `Claude Code may put an argument in the place of ${match[0]}`, hint, {
      line: bodyLine + index,
      column: match.index + 1,
    })
  }
}

const checkTodos: Check = ({ text }, report) => {
  if (!text.includes('TODO') && !text.includes('FIXME')) return
  for (const [index, line] of proseLines(text).entries()) {
    if (TODO.test(line))
      report('todo', 'A TODO is left in', 'Write the missing text, or remove the note.', { line: index + 1 })
  }
}

/** As Claude Code finds them: after white space, and never inside a span of single backticks. */
function commandIn(line: string): RegExpExecArray | undefined {
  const command = /(?<!\S)!`[^`]{1,1000}`/.exec(line)
  const backticksBefore = line.slice(0, command?.index).match(/(?<!`)`(?!`)/g)?.length ?? 0
  return command && backticksBefore % 2 === 0 ? command : undefined
}

/** Claude Code runs these wherever they stand, and does not load the skill if one fails. */
const checkCommands: Check = ({ body, bodyLine }, report) => {
  if (!body.includes('!`') && !body.includes('```!')) return
  const unfenced = unfencedLines(body)
  let outerFence = ''
  let isInComment = false
  const lines = body.split('\n')
  for (const [index, line] of lines.entries()) {
    const isFenced = unfenced[index] !== line
    const isIndentedCode = /^(?: {4}|\t)[ \t]{0,40}[^\s\d*+-]/.test(line) && lines[index - 1]?.trim() === ''
    const isExample = isFenced || isIndentedCode || isInComment || line.includes('<!--') || line.includes('``')
    const block = outerFence !== '' && !outerFence.endsWith('!') && line.includes('```!')
    const command = isExample && !outerFence.endsWith('!') ? commandIn(line) : undefined
    if (block || command) {
      report(
        'command-in-example',
        `Claude Code runs ${command ? excerpt(command[0], 60) : 'this block'} when the skill loads, even in an example`,
        'Put a space after the "!" or, if it is meant to run, move it out of the example.',
        { line: bodyLine + index, column: command ? command.index + 1 : undefined },
      )
    }
    if (!isFenced)
      isInComment = line.lastIndexOf('<!--') > line.lastIndexOf('-->') || (isInComment && !line.includes('-->'))
    outerFence = isFenced ? outerFence || line.trim() : ''
  }
}

export const checkBody: Check = (...args) => {
  checkLength(...args)
  checkDollars(...args)
  checkTodos(...args)
  checkCommands(...args)
}
