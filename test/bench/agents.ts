import { join } from 'node:path'
import { OTHER_CLIS, skillText, writeFiles } from '../support/sandbox.ts'
import { medians, ratio, SMALL_REPOSITORY, withSandbox } from './measure.ts'

/** The least that has each CLI answer a prompt on stdin with JSON, with permissions skipped as `test` skips them. */
const BARE = {
  codex: ['exec', '--json', '--dangerously-bypass-approvals-and-sandbox', '-'],
  gemini: ['--output-format', 'stream-json', '--approval-mode', 'yolo', '--skip-trust'],
  opencode: ['run', '--format', 'json', '--title', 'Task', '--auto'],
  copilot: ['--output-format', 'json', '--allow-all'],
}

const measureAgent = (id) =>
  withSandbox({ agents: [id], files: SMALL_REPOSITORY }, async (box) => {
    writeFiles(box.dir, { 'notes/SKILL.md': skillText('notes') })
    const test =
      (scope, ...more) =>
      () =>
        box.run(['test', '--agent', id, '--scope', scope, ...more, 'Go.'])
    const tasks = [
      () => box.run(BARE[id], { program: [join(OTHER_CLIS, id)], input: 'Go.' }),
      test('new'),
      test('skill', '--skill', '../notes'),
    ]
    const [bare, fresh, skill] = await medians(9, tasks, () => box.run(['clean', '--all']))
    return [
      ratio(`test --agent ${id}, against its bare CLI`, fresh, bare, 1.8),
      ratio('The same with --skill', skill, bare, 1.8),
    ]
  })

export async function agents() {
  const results = []
  for (const id of process.env.AGENTS?.split(/[\s,]+/) ?? Object.keys(BARE)) results.push(...(await measureAgent(id)))
  return results
}
