import { positionAt } from './text.ts'

/** JSON as people write it: comments and trailing commas are allowed. An error gives the line and column. */
export async function parseJson(text: string): Promise<unknown> {
  try {
    return JSON.parse(text)
  } catch {
    const { parse, printParseErrorCode } = await import('jsonc-parser')
    const errors: import('jsonc-parser').ParseError[] = []
    const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
    if (!errors[0]) return value
    const { line, column } = positionAt(text, errors[0].offset)
    const words = printParseErrorCode(errors[0].error).replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    throw new SyntaxError(`not valid JSON at line ${line}, column ${column}: ${words.toLowerCase()}`)
  }
}
