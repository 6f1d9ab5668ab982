import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { count, text } from '../../../hooks/shapes.ts'
import { statOf } from '../../core/files/paths.ts'
import { COMMAND_NOT_FOUND } from '../../core/process/environment.ts'
import { MASK } from '../../core/secrets/mask.ts'
import { excerpt } from '../../core/text/text.ts'
import { type CheckType, type FieldsOf, fields, texts } from './define.ts'
import { literalPattern, maskedIn, search, verifyPattern } from './search.ts'

const DEFAULT_SECONDS = 600
const MAX_SHOWN = 300
const MAX_SEARCHED_BYTES = 50 * 2 ** 20

const schema = fields(['run'], {
  run: text,
  exit_code: count,
  output_contains: texts,
  output_matches: text,
  flags: text,
  timeout_seconds: { type: 'number', exclusiveMinimum: 0, maximum: 86_400 },
})

type Fields = FieldsOf<typeof schema>

async function holdsMask(file: string): Promise<boolean> {
  const stats = statOf(file)
  return stats?.isFile() === true && stats.size < MAX_SEARCHED_BYTES && (await readFile(file)).includes(MASK)
}

function findOutputFault({ output_contains = [], output_matches, flags }: Fields, stdout: string): string {
  const missing = [output_contains].flat().find((literal) => search(stdout, literalPattern(literal)).count === 0)
  if (missing !== undefined) return `, and did not print "${missing}"`
  if (output_matches === undefined || search(stdout, new RegExp(output_matches, flags)).count > 0) return ''
  return `, and printed nothing that matches /${output_matches}/`
}

export const command: CheckType<Fields> = {
  schema,
  short: (run) => ({ run }),
  verify: ({ output_matches, flags }, refuse) => verifyPattern(output_matches, flags, refuse),
  subject: () => 'files',
  async run(check, run, ctx) {
    const { run: line, exit_code: wanted = 0, timeout_seconds: timeoutSeconds = DEFAULT_SECONDS } = check
    const cwd = await run.worktree()
    // A replay leaves such files, and nobody can tell what the command would have made of the real ones.
    for (const { path } of run.files) if (await holdsMask(join(cwd, path))) throw maskedIn(path)
    const { exitCode, stdout, stderr } = await ctx.exec(line, { purpose: 'check', cwd, timeoutSeconds })
    const isMissing = exitCode === COMMAND_NOT_FOUND && /command not found/.test(stderr)
    if (isMissing && wanted !== exitCode) return { error: excerpt(stderr, 200) }
    // Masked before it is cut, since a part of a secret would no longer be known for one.
    const output = excerpt((await ctx.secrets()).mask(stdout + stderr).slice(-MAX_SHOWN), MAX_SHOWN)
    const codeFault = wanted !== 0 && exitCode !== wanted ? ` and not ${wanted}` : ''
    const outputFault = findOutputFault(check, stdout)
    const reason = `\`${line}\` exited with code ${exitCode}${codeFault}${outputFault}. ${output}`.trim()
    const wasMissing = exitCode === COMMAND_NOT_FOUND && wanted !== exitCode
    return { passed: exitCode === wanted && outputFault === '', reason, wasMissing }
  },
}
