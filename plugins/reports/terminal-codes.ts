/** A terminal's escape sequences: those for colours and the cursor, for a character set, and for links and titles. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
export const TERMINAL_CODES = /\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\(B|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))/g

export const withoutCodes = (text: string) => text.replace(TERMINAL_CODES, '')
