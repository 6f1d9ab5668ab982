import { fillTemplate } from '../../core/files/template.ts'
import { type CodeSource, describeGap, withoutEvidence } from '../sources/code.ts'
import { analysisShape } from './analysis-schema.ts'

/** A fence that nothing in the text can close. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`{3,}/g) ?? []).map((run) => run.length)) + 1)
  return `${fence}\n${text.trimEnd()}\n${fence}`
}

const numbered = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line, index) => `${index + 1}\t${line}`)
    .join('\n')

/** It has no absolute path or time in it, so the same code gives the same prompt on any machine. */
export function promptFor({ route, reading, slice }: CodeSource): string {
  const { fields, unresolved = [], forms: _, ...rest } = reading
  const known = [...fields.map(({ evidence, locators, widget, ...facts }) => facts), rest]
  return fillTemplate('prompts/page-analysis.md', {
    route: route.route,
    entry: route.entry,
    facts: fenced(known.map((facts) => JSON.stringify(facts, withoutEvidence)).join('\n')),
    unresolved: unresolved.map((gap) => `- ${describeGap(gap)}`).join('\n') || 'Nothing.',
    schema: fenced(JSON.stringify(analysisShape)),
    files: slice.files.map(({ file, text }) => `### ${file}\n\n${fenced(numbered(text))}`).join('\n\n'),
  })
}
