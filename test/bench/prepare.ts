// How long a run waits for its private repository, in a large checkout and in a long history.
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { SIGNED_BY_REGEX, scenario } from '../support/evals.ts'
import { skillText, writeFiles } from '../support/sandbox.ts'
import { median, medians, ratio, succeeds, withSandbox } from './measure.ts'

const RUNS = 6

/** Notes the time from the request for each workspace to the start of its agent, which then answers at once. */
const STOPWATCH = `import { appendFileSync } from 'node:fs'
let start
export default { name: 'stopwatch', apply(hooks) {
  hooks.worktreeCreate.tap('stopwatch', () => { start = performance.now() })
  hooks.claudeInvoke.tap('stopwatch', () => {
    appendFileSync(process.env.HOME + '/times', performance.now() - start + '\\n')
    return { outcome: 'success', text: 'Signed.' }
  })
} }`

const data = (text) => `data ${text.length}\n${text}\n`
const file = (path, text) => `M 644 inline ${path}\n${data(text)}`
const sourceFile = (number) => file(`src/${number % 500}/${number}.txt`, randomBytes(1500).toString('hex'))

/** The skill is in the first commit, so that every commit must be made again. Each later one changes one file. */
function importHistory(box, { files, commits }) {
  const head = (at) => `commit refs/heads/large\ncommitter A <a@example.com> ${at} +0000\n${data('A commit')}`
  const first = [
    head(0),
    file('notes/SKILL.md', skillText('notes')),
    file('notes/evals/a.md', scenario(SIGNED_BY_REGEX)),
    ...Array.from({ length: files }, (_, number) => sourceFile(number)),
  ]
  const later = Array.from({ length: commits - 1 }, (_, at) => head(at + 1) + sourceFile(at % files))
  execFileSync('git', ['fast-import', '--quiet'], { cwd: box.repo, env: box.env, input: [...first, ...later].join('') })
  box.git('switch', '--quiet', 'large')
}

const measure = (name, size) =>
  withSandbox({}, async (box) => {
    importHistory(box, size)
    writeFiles(box.dir, { 'stopwatch.mjs': STOPWATCH, '.skillrc.json': '{"plugins": ["./stopwatch.mjs"]}' })
    const plain = join(box.dir, 'plain')
    const [worktree] = await medians(5, [() => box.shell(`git worktree add --detach ${plain}`)], () =>
      box.git('worktree', 'remove', plain),
    )
    await succeeds(
      box.run(['eval', './notes', '--yes', '--concurrency', '1', '--runners', `${RUNS}`, '--baselines', '0']),
    )
    const [first, ...later] = box.read(box.home, 'times').trim().split('\n').map(Number)
    return [
      ratio(`a run's workspace with ${name}, against a worktree`, median(later), worktree, 1.5),
      { name: '  and once for the eval', value: first - median(later), unit: ' ms' },
    ]
  })

export const prepare = async () => [
  ...(await measure('50,000 files', { files: 50_000, commits: 1 })),
  ...(await measure('10,000 commits', { files: 2000, commits: 10_000 })),
]
