/** JSON as people write it: comments and trailing commas are allowed. An error gives the line and column. */
export async function parseJson(text: string): Promise<unknown> {
  try {
    return JSON.parse(text)
  } catch {
    const { value, fault } = (await import('./json-syntax.ts')).reparseJson(text, true)
    if (!fault) return value
    throw new SyntaxError(`not valid JSON at line ${fault.line}, column ${fault.column}: ${fault.words}`)
  }
}

/** Strict JSON; `undefined` for any other text. */
export function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
