/** One word for any POSIX shell. zx's own quoting needs bash, and these lines are run by whoever reads them. */
export function shellWord(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
}

export const shellLine = (words: string[]) => words.map(shellWord).join(' ')
