import { join } from 'node:path'
import { bash, CLAUDE, GRANT, skillText, writeFiles } from '../support/sandbox.ts'
import { medians, peakMemory, ratio, withSandbox } from './measure.ts'

const PLUGIN = {
  'kit/.claude-plugin/plugin.json': '{"name": "kit"}',
  'kit/skills/notes/SKILL.md': skillText('notes'),
  'kit/evals/one/prompt.md': '---\nruns: 3\n---\nWrite a note.',
  'kit/evals/one/graders/done.md': '---\ntype: regex\npattern: Done\n---\n',
}

const EVAL = ['eval', '../kit/skills/notes', '--yes', ...GRANT]

/** Both tools read the same case, and write their reports. */
export const peer = () =>
  withSandbox({}, async (box) => {
    writeFiles(box.dir, PLUGIN)
    box.git('worktree', 'add', '--detach', '../bare')
    const bare = `claude --print --output-format stream-json --verbose ${GRANT.join(' ')} -- Go.`
    const rows = []
    for (const width of ['1', '2', '6']) {
      const [theirs, ours, floor] = await medians(5, [
        () =>
          box.run(['plugin', 'eval', join(box.dir, 'kit'), '--no-publish', '--trust-plugin', '-j', width], {
            program: [CLAUDE],
          }),
        () => box.run([...EVAL, '--concurrency', width]),
        () => box.shell(`seq 6 | xargs -P ${width} -I N ${bare}`, { cwd: join(box.dir, 'bare') }),
      ])
      rows.push(ratio(`eval of six runs, ${width} at a time, against the CLI's own`, ours, theirs, 1))
      rows.push(ratio('  six bare CLI runs in a worktree, against the same', floor, theirs))
    }
    return rows
  })

export const growth = () =>
  withSandbox({ script: [bash('seq 1 5000 | tee out.txt'), 'Done.'] }, async (box) => {
    writeFiles(box.dir, PLUGIN)
    const peak = (runs) => peakMemory(box, [...EVAL, '--concurrency', '2', '--runners', runs, '--baselines', runs])
    const [few, many] = [await peak('10'), await peak('100')]
    const detail = `${many.toFixed(0)} MB against ${few.toFixed(0)} MB`
    return [
      { name: 'peak memory of an eval of 200 runs, against 20', value: many / few, limit: 1.25, unit: '×', detail },
    ]
  })
