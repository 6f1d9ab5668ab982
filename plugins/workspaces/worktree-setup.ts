import { existsSync } from 'node:fs'
import { isAbsolute, join, normalize } from 'node:path'
import { definePlugin } from '../../hooks/index.ts'
import { checkOptions, isText, isTexts, optional } from '../extras/options.ts'

const USAGE = "worktreeSetup({ copy: ['.env'], run: 'npm ci' })"

/** Readies each new worktree: copies files that git does not track from the repository, then runs a command. */
export function worktreeSetup(options: { copy?: string[]; run?: string }) {
  checkOptions(options, { copy: optional(isTexts), run: optional(isText) }, USAGE)
  const { copy = [], run } = options
  const outside = copy.find((path) => isAbsolute(path) || /^\.{1,2}(\/|$)/.test(normalize(path)))
  if (outside) throw new TypeError(`"${outside}" is not a path inside the repository. Write ${USAGE}`)
  return definePlugin({
    name: 'worktree-setup',
    apply(hooks) {
      hooks.worktreeReady.tap('worktree-setup', async ({ repo, path, kind, purpose }, ctx) => {
        // There is no project to ready.
        if (kind === 'empty') return
        for (const name of copy) {
          const source = join(repo, name)
          if (existsSync(source)) await ctx.copyInto(path, name, source)
          else ctx.log.warn(`worktreeSetup did not copy ${source}, which does not exist.`)
        }
        if (run === undefined) return
        ctx.log.progress(`Running ${run}`)
        const { exitCode, stdout, stderr } = await ctx.exec(run, { cwd: path, purpose: 'setup' })
        if (exitCode === 0) return
        const isMeasured = purpose !== 'test' && kind === 'private'
        const where = isMeasured ? ", in a repository that lacks the skill's files, as a baseline's must" : ''
        throw new Error(`\`${run}\` exited with code ${exitCode}${where}\n${(stdout + stderr).slice(-2000)}`.trim())
      })
    },
  })
}
