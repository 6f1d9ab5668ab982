// Tells names and commands from sentences, where a suite may hold either in the same place.

/** `expectedOutput`, `Expected output` and `expected-output` are all `expected_output`. */
export const snakeCase = (name: string) =>
  name
    .trim()
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[\s-]+/g, '_')
    .toLowerCase()

/** Words that are common in a sentence, and rare in a command or a value outside its quotes. */
const SMALL_WORDS = /(?:^|\s)(?:an?|the|is|are|was|has|have|with|must|should|never|not|that|of)\s/i

export function looksLikeSentence(text: string): boolean {
  const [firstLine = ''] = text.trim().split('\n', 1)
  const bare = firstLine.replace(/"[^"]{0,1000}"|'[^']{0,1000}'|`[^`]{0,1000}`|^\/.{0,1000}\//g, '""')
  return SMALL_WORDS.test(bare)
}

const PROGRAMS = new Set(
  `bash bun cargo cat cd chmod cmp cp curl deno diff docker dotnet echo export find git go gradle grep jq ln ls make
  mkdir mv mvn node npm npx pip pip3 pnpm printf pytest python python3 rg rm ruby sed sh tar test touch unzip uv
  yarn`.split(/\s+/),
)

export function looksLikeCommand(text: string): boolean {
  const [program = ''] = text.trim().split(/\s/, 1)
  return (PROGRAMS.has(program) || /^(?:\.\.?\/|[[!]$)/.test(program)) && !looksLikeSentence(text)
}
