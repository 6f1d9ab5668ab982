import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser'
import { positionAt } from './text.ts'

export interface SyntaxFault {
  line: number
  column: number
  /** What is wrong there, such as "comma expected". */
  words: string
}

/** Parses again what `JSON.parse` refused, since its errors have no position on every runtime. */
export function reparseJson(text: string, lenient: boolean): { value: unknown; fault?: SyntaxFault } {
  const errors: ParseError[] = []
  const options = { allowTrailingComma: lenient, allowEmptyContent: lenient, disallowComments: !lenient }
  const value: unknown = parse(text, errors, options)
  if (!errors[0]) return { value }
  const words = printParseErrorCode(errors[0].error).replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
  return { value, fault: { ...positionAt(text, errors[0].offset), words: words.toLowerCase() } }
}
