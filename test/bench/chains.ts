import { cpSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { chainFile, fileStep, SKILL } from '../support/chains.ts'
import { writeFiles } from '../support/sandbox.ts'
import { medians, ratio, succeeds, withSandbox } from './measure.ts'

const LOOP = {
  ...chainFile('main', { S1: fileStep('S2', '@phases/a.md'), S2: fileStep('S1', '@phases/b.md') }),
  [`${SKILL}/phases/a.md`]: 'A line of the first step.\n'.repeat(400),
  [`${SKILL}/phases/b.md`]: 'A line of the other step.\n'.repeat(400),
}

export const step = () =>
  withSandbox({ tool: 'chain-loader', files: LOOP }, async (box) => {
    const configured = { cwd: join(box.dir, 'configured') }
    writeFiles(configured.cwd, {
      ...LOOP,
      'skill.config.ts': "import { defineConfig } from 'skillwright'\nexport default defineConfig({})",
    })
    const bounded = { cwd: join(box.dir, 'bounded') }
    const bound = { max_visits: 1000, on_exhausted: null }
    const nodes = {
      S1: { ...fileStep('S2', '@phases/a.md'), ...bound },
      S2: { ...fileStep('S1', '@phases/b.md'), ...bound },
    }
    writeFiles(bounded.cwd, { ...LOOP, ...chainFile('main', nodes) })
    for (const options of [{}, configured, bounded]) await succeeds(box.run(['start', 'main'], options))
    const [node, plain, json, withBound, withConfig] = await medians(61, [
      () => box.run(['-e', '0'], { program: [process.execPath] }),
      () => box.run(['done']),
      () => box.run(['{"cmd":"done"}']),
      () => box.run(['done'], bounded),
      () => box.run(['done'], configured),
    ])
    return [
      ratio('done, against node -e 0', plain, node, 2),
      ratio('done with a JSON argument', json, node, 2),
      ratio('done at a node with max_visits', withBound, node, 2),
      ratio('done with a cached skill.config.ts', withConfig, node, 2.8),
    ]
  })

export const loop = () =>
  withSandbox({ tool: 'chain-loader', files: LOOP }, async (box) => {
    const sessions = join(box.repo, '.skillwright/chains')
    const ids = []
    for (const steps of [10, 1000]) {
      const { session_id } = (await box.json(['start', 'main'])).json
      for (let visit = 1; visit < steps; visit++) await succeeds(box.run(['done', '--session', session_id]))
      ids.push(session_id)
    }
    const long = join(sessions, ids[1])
    const bytes = readdirSync(long, { recursive: true }).reduce((sum, file) => sum + statSync(join(long, file)).size, 0)
    // Put back after each round, so that every round measures the same two steps.
    cpSync(sessions, join(box.dir, 'saved'), { recursive: true })
    const restore = () => {
      rmSync(sessions, { recursive: true })
      cpSync(join(box.dir, 'saved'), sessions, { recursive: true })
    }
    const [early, late] = await medians(
      61,
      ids.map((id) => () => box.run(['done', '--session', id])),
      restore,
    )
    return [
      ratio('step 1,000 of a loop, against step 10', late, early, 1.15),
      { name: 'its session on disk', value: bytes / 1000, unit: ' KB' },
    ]
  })
