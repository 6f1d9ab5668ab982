import { excerpt } from '../../lib/core/text/text.ts'
import type { Check } from '../../lib/skills/check/rules.ts'
import { isLiteralDollar } from '../../lib/skills/invoke/arguments.ts'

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

const loadParser = () => import('../../lib/skills/markdown/parser.ts')

const checkTodos: Check = async ({ text, body, bodyLine }, report) => {
  if (!text.includes('TODO') && !text.includes('FIXME')) return
  const lines = text.split('\n')
  if (!lines.some((line) => TODO.test(line))) return
  const { proseLines } = await loadParser()
  // The frontmatter is no Markdown, but a value may have a code span.
  const frontmatter = lines.slice(0, bodyLine - 1).flatMap((line) => proseLines(line.trim()))
  for (const [index, line] of [...frontmatter, ...proseLines(body)].entries()) {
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

/** The lines of code blocks and comments, by index. A block that opens with ```! is there to be run. */
async function classifyLines(body: string): Promise<Map<number, 'example' | 'command'>> {
  const { linesOf, parseBlocks, parseSpans } = await loadParser()
  const kinds = new Map<number, 'example' | 'command'>()
  function mark(start: number, end: number, kind: 'example' | 'command'): void {
    for (let line = start; line < end; line++) kinds.set(line, kind)
  }
  for (const block of parseBlocks(body)) {
    const { start, end } = linesOf(block)
    if (['fence', 'code_block', 'html_block'].includes(block.type))
      mark(start, end, block.info.trim() === '!' ? 'command' : 'example')
    if (block.type !== 'inline' || !block.content.includes('<!--')) continue
    for (const { kind, line, value } of parseSpans(block.content))
      if (kind === 'comment') mark(start + line, start + line + value.split('\n').length, 'example')
  }
  return kinds
}

/** Claude Code runs these wherever they stand, and does not load the skill if one fails. */
const checkCommands: Check = async ({ body, bodyLine }, report) => {
  if (!body.includes('!`') && !body.includes('```!')) return
  const kinds = await classifyLines(body)
  for (const [index, line] of body.split('\n').entries()) {
    const kind = kinds.get(index)
    // A span in double backticks is how a command is quoted within a sentence.
    const isExample = kind === 'example' || (kind === undefined && line.includes('``'))
    const command = isExample ? commandIn(line) : undefined
    if (!command && !(kind === 'example' && line.includes('```!'))) continue
    report(
      'command-in-example',
      `Claude Code runs ${command ? excerpt(command[0], 60) : 'this block'} when the skill loads, even in an example`,
      'Put a space after the "!" or, if it is meant to run, move it out of the example.',
      { line: bodyLine + index, column: command ? command.index + 1 : undefined },
    )
  }
}

export const BODY_CHECKS = [checkLength, checkDollars, checkTodos, checkCommands]
