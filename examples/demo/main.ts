import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { createScratchProject, StepFailed } from './scratch-project.ts'

const TASK = 'Write the release notes for version 1.2 in RELEASE.md.'

const { live = false } = parseArgs({ options: { live: { type: 'boolean' } } }).values
const heading = (title: string) => console.log(`\n== ${title}\n`)
const show = (text: string) => console.log(`${text.trimEnd().replace(/^(?=.)/gm, '  ')}\n`)

console.log(
  live
    ? 'Live: this uses your own Claude Code sign-in, and its usage counts.'
    : 'git and the Claude Code CLI are real here. THE MODEL IS SCRIPTED: its replies are canned, its costs are made up,\n' +
        'and no account is used. For a real model: npm start -- --live',
)

// The command that is running gets the Ctrl-C too, and its exit code ends the demo through the clean-up below.
process.on('SIGINT', () => {})
const { dir, repo, runFor, close } = await createScratchProject(live)
const run = (script: string, ...args: string[]) => runFor([0], script, ...args)
/** A measurement that does not find a skill ready has still done its job. */
const measure = (...args: string[]) => runFor([0, 1], 'skill-writer', ...args)
const skillWriter = (...args: string[]) => run('skill-writer', ...args)

function showNotes(scope: string): void {
  const file = join(dir, 'scopes', scope, 'worktree/RELEASE.md')
  console.log('RELEASE.md in the worktree:')
  show(existsSync(file) ? readFileSync(file, 'utf8') : '(the agent wrote none)')
}

try {
  heading('1. Watch a fresh agent work without the skill')
  await skillWriter('test', '--scope', 'before', '--without', 'release-notes', TASK)
  showNotes('before')

  heading('2. Give it the skill')
  await skillWriter('test', '--scope', 'after', '--skill', 'release-notes', TASK)
  showNotes('after')

  heading('3. Ask it why, and read the whole run')
  await skillWriter('ask', '--scope', 'after', 'Why is the linter bump not in the notes?')
  show(await skillWriter('history', '--scope', 'after'))

  heading('4. Start a skill of your own, see which agents would load each, and package those that are done')
  show(
    await skillWriter(
      'create',
      'triage',
      '--path',
      '../drafts',
      '--pattern',
      'reference',
      '--description',
      'Sorts bug reports. Use when: one comes in.',
    ),
  )
  show(await skillWriter('validate', 'skills', '../drafts', '--target', 'all'))
  show(await skillWriter('package', 'skills', '--out', '../archives'))

  heading('5. Measure the skill against a baseline')
  const out = mkdtempSync(join(tmpdir(), live ? 'demo-report-' : 'scripted-demo-report-'))
  const runs = live ? [] : ['--runners', '4', '--baselines', '4']
  show(await measure('eval', 'release-notes', ...runs, '--out', out, '--yes'))

  heading('6. Gate all of the skills, as CI would for a pull request')
  show(await measure('suite', 'skills', '--out', out, '--yes'))
  console.log(
    `Open the HTML reports in a browser.${live ? '' : ' Their figures come from the scripted model.'} They are all that the demo leaves.`,
  )

  heading('7. Walk a long skill one step at a time, through a gate (no model takes part)')
  show(await run('chain-loader', 'start', 'ship', '--skill', 'ship-release', '--set', 'version=1.2'))
  show(await runFor([1], 'chain-loader', 'done'))
  console.log('The demo now does the step, as an agent would.\n')
  writeFileSync(join(repo, 'RELEASE.md'), '# Release 1.2\n')
  for (const flags of [[], ['--choice', 'Yes']]) show(await run('chain-loader', 'done', ...flags))
  show(await run('chain-loader', 'visualize'))
  show(await run('chain-loader', 'done'))

  heading("8. Turn a web app's form into a skill (the parser reads this one whole, so no model takes part)")
  show(await run('skillgendev', 'routes', '--root', '../campaigns-app'))
  show(await run('skillgendev', 'generate', '--root', '../campaigns-app', '--route', '/campaigns/42/edit'))
  show(readFileSync(join(dir, 'campaigns-app/skills/campaigns-edit/SKILL.md'), 'utf8'))

  heading('9. Clean up')
  await skillWriter('clean', '--all')
  show(await skillWriter('scopes'))
} catch (error) {
  if (!(error instanceof StepFailed)) throw error
  console.error(error.message)
  process.exitCode = 1
} finally {
  await close()
}
