import { join } from 'node:path'
import { scenario } from '../support/evals.ts'
import { bash, CLAUDE, GRANT, skillText, writeFiles } from '../support/sandbox.ts'
import { medians, peakMemory, ratio, withSandbox } from './measure.ts'

const PLUGIN = {
  'kit/.claude-plugin/plugin.json': '{"name": "kit"}',
  'kit/skills/notes/SKILL.md': skillText('notes'),
  'kit/evals/one/prompt.md': '---\nruns: 3\n---\nWrite a note.',
  'kit/evals/one/graders/done.md': '---\ntype: regex\npattern: Done\n---\n',
}

const EVAL = ['eval', '../kit/skills/notes', '--yes', ...GRANT]
const THREE_EACH = ['--runners', '3', '--baselines', '3']

/** Both tools read the same case, and write their reports. */
export const peer = () =>
  withSandbox({}, async (box) => {
    writeFiles(box.dir, PLUGIN)
    writeFiles(box.dir, { 'one.md': scenario('1. Done\n   - regex: Done') })
    const bare = `claude --print --output-format stream-json --verbose ${GRANT.join(' ')} -- Go.`
    const rows = []
    for (const [width, limit] of Object.entries({ 1: 0.92, 2: 1.15, 6: 1.41 })) {
      const [theirs, ours, inRepository, floor] = await medians(9, [
        () =>
          box.run(['plugin', 'eval', join(box.dir, 'kit'), '--no-publish', '--trust-plugin', '-j', width], {
            program: [CLAUDE],
          }),
        () => box.run([...EVAL, '--concurrency', width]),
        () => box.run([...EVAL, '--concurrency', width, '--scenarios', '../one.md', ...THREE_EACH]),
        () => box.shell(`seq 6 | xargs -P ${width} -I N ${bare}`),
      ])
      rows.push(ratio(`eval of six runs, ${width} at a time, against the CLI's own`, ours, theirs, limit))
      rows.push(ratio('  each in a private repository, against the same', inRepository, theirs))
      rows.push(ratio('  six bare CLI runs, against the same', floor, theirs))
    }
    return rows
  })

export const walls = () =>
  withSandbox({ script: [bash('touch made.txt'), 'Done.'] }, async (box) => {
    writeFiles(box.dir, PLUGIN)
    const evaluate =
      (...flags) =>
      () =>
        box.run([...EVAL, '--concurrency', '1', ...flags])
    const [open, confined] = await medians(9, [evaluate(), evaluate('--sandbox')])
    return [ratio('eval of six runs with --sandbox, against without', confined, open, 1.3)]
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
