// Tells a shell command from a sentence, where a suite may hold either under the same name.

const PROGRAMS = new Set(
  `bash bun cargo cat cd chmod cmp cp curl deno diff docker dotnet echo export find git go gradle grep jq ln ls make mkdir
  mv mvn node npm npx pip pip3 pnpm printf pytest python python3 rg rm ruby sed sh tar test touch unzip uv yarn`.split(/\s+/),
)

/** Words that are common in a sentence about a command, and rare outside the quotes of one. */
const PROSE = /\s(?:a|an|the|is|are|was|has|have|with|must|should|never|not|that|of)(?:\s|$)/

export function looksLikeCommand(text: string): boolean {
  const [program = ''] = text.trim().split(/\s/, 1)
  if (!PROGRAMS.has(program) && !/^(?:\.\.?\/|[[!]$)/.test(program)) return false
  const [firstLine = ''] = text.trim().split('\n', 1)
  return !PROSE.test(firstLine.replace(/"[^"]{0,1000}"|'[^']{0,1000}'/g, '""'))
}
