import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { test } from 'node:test'
import { bash, skillText } from '../support/sandbox.ts'
import { editSkill, namesRun, SIGN, signer, skillFiles, suiteBox } from '../support/skill-repository.ts'
import { runAction } from './runner.ts'

const FLAGS = '--permission-mode acceptEdits\n--allowed-tools Bash\n--runners 1'

/** GitHub's comments on one pull request, on loopback. */
async function startGitHub(t) {
  const github = {
    comments: [{ id: 1, body: '<!-- skillwright: skills -->Mine.', user: { type: 'User' } }],
    status: 200,
  }
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request
    const { body } = method === 'GET' ? {} : await json(request)
    const status = headers.authorization === 'Bearer the-job-token' ? github.status : 401
    if (status === 200 && method === 'POST' && url === '/repos/team/skills/issues/5/comments')
      github.comments.push({ id: 2, body, user: { type: 'Bot' } })
    if (status === 200 && method === 'PATCH')
      github.comments.find(({ id }) => url.endsWith(`/comments/${id}`)).body = body
    response.writeHead(status).end(JSON.stringify(github.comments))
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  t.after(() => server.close())
  return Object.assign(github, { url: `http://127.0.0.1:${server.address().port}` })
}

/** A repository with two skills. Each job gets a shallow clone of it, as from actions/checkout. */
async function actionBox(t, options) {
  const box = await suiteBox(t, { ...skillFiles('a'), ...skillFiles('b') }, options)
  const github = await startGitHub(t)
  const base = box.git('rev-parse', 'HEAD')
  const repository = { full_name: 'team/skills' }
  let jobs = 0
  async function job(event, inputs) {
    const workspace = join(box.dir, `checkout-${++jobs}`)
    box.git('clone', '--depth=1', `file://${box.repo}`, workspace)
    const env = { ...box.env, GITHUB_API_URL: github.url, GITHUB_SERVER_URL: github.url }
    const before = box.model.requests.length
    const given = { dir: box.dir, workspace, env, event: { repository, ...event }, inputs: { flags: FLAGS, ...inputs } }
    return { ...(await runAction(given)), runs: box.model.requests.slice(before) }
  }
  function pullRequest(repo = repository, inputs = {}) {
    const head = { sha: box.git('rev-parse', 'HEAD'), ref: '$(touch ../ran)', repo }
    return job({ pull_request: { number: 5, base: { sha: base }, head } }, inputs)
  }
  return Object.assign(box, { github, job, pullRequest })
}

test('a pull request runs what it touches with the cached runs, and keeps one comment up to date', async (t) => {
  const box = await actionBox(t)
  const nightly = await box.job({ schedule: '0 3 * * *' })
  assert.deepEqual([nightly.failed, nightly.result, nightly.runs.length], [false, 'passed', 4], nightly.log)

  box.commit(editSkill('b', 'Do as you like.'))
  const bad = await box.pullRequest()
  assert.deepEqual([bad.failed, bad.result, namesRun(bad), bad.runs.length], [true, 'failed', ['b'], 1], bad.log)
  assert.match(bad.commands[0], /^::error file=skills\/b\/SKILL.md,line=1,title=suite::Broken\./)
  assert.match(bad.summary, /\| `skills\/b` \| `claude` \| Broken \| 0% \| 100% \| 0% \| 2 of 3 \|/)
  assert.ok(box.github.comments[1].body.includes(bad.summary))
  const stored = join(bad.artifact, 'skillwright/skills')
  assert.deepEqual(readdirSync(join(stored, '_suites')).sort(), ['.gitignore', 'reports', 'runs'])
  assert.equal((await box.json(['report', stored])).json.suite.reason, '2 skills: 1 failed, 1 unchanged.')

  box.commit(editSkill('b', `${SIGN} Again.`))
  const good = await box.pullRequest()
  assert.deepEqual(
    [good.failed, ...box.github.comments.map(({ body }) => /Mine|Skills: passed/.exec(body)?.[0])],
    [false, 'Mine', 'Skills: passed'],
  )
})

test("a fork's pull request is validated, runs none of its code, and is told so", async (t) => {
  const box = await actionBox(t)
  const marker = join(box.dir, 'config-ran')
  box.commit({ ...editSkill('a', 'Other.'), 'skill.config.cjs': `require('fs').writeFileSync('${marker}', '')` })
  box.github.status = 403
  const fork = await box.pullRequest({ full_name: 'stranger/skills' })
  assert.deepEqual([fork.failed, fork.result, fork.runs, existsSync(marker)], [false, 'validated', [], false], fork.log)
  assert.match(fork.summary, /only validated.*No scenario was run.*from a fork/s)
  assert.match(fork.commands.at(-1), /^::warning.*No comment was written.*403/)

  box.commit({ 'skills/a/SKILL.md': 'No frontmatter.' })
  // A fork that has been deleted.
  const invalid = await box.pullRequest(null)
  assert.deepEqual([invalid.failed, invalid.result], [true, 'failed'])
  assert.ok(invalid.commands.some((line) => line.startsWith('::error file=skills/a/SKILL.md,line=1')))
})

test('text from a branch, a skill or an input stays text, and an agent gets no token or file of the runner', async (t) => {
  const runner = (request) => (request.step === 0 ? bash('env') : signer(request))
  const box = await actionBox(t, { runner })
  const folder = 'x\n::add-mask::y $(touch ran) `touch ran` @team | <img>'
  box.commit({
    ...editSkill('a', `${SIGN} More.`),
    [`skills/${folder}/SKILL.md`]: skillText('x'),
    [`skills/${folder}/evals/a.md`]: '',
  })
  const done = await box.pullRequest(undefined, { flags: `${FLAGS}\n--model $(touch ran); m` })
  assert.deepEqual(
    [done.runs[0].model, done.commands.filter((line) => !/^::(error|warning) /.test(line))],
    ['$(touch ran); m', []],
  )
  assert.deepEqual(
    readdirSync(box.dir, { recursive: true }).filter((path) => /(^|\/)ran$/.test(path)),
    [],
  )
  assert.doesNotMatch(done.summary.replace(/`[^`\n]*`/g, ''), /@team|<img|add-mask/)
  assert.match(done.summary, /@team/)
  assert.match(done.runs.at(-1).text, /GITHUB_REPOSITORY=/)
  assert.doesNotMatch(done.runs.at(-1).text, /the-job-token|GITHUB_ENV=|GITHUB_OUTPUT=/)
})

test('a job with no sign-in, or with a wrong input, fails and says why', async (t) => {
  const box = await actionBox(t, { realCli: true })
  delete box.env.ANTHROPIC_API_KEY
  box.commit(editSkill('a', `${SIGN} More.`))
  const unsigned = await box.pullRequest()
  assert.deepEqual([unsigned.failed, unsigned.result], [true, 'stopped'])
  assert.match(box.github.comments[1].body, /could not finish.*not signed in/s)
  const wrong = await box.pullRequest(undefined, { flags: '--runers 3' })
  assert.deepEqual([wrong.failed, wrong.result], [true, 'stopped'])
  assert.match(wrong.summary, /--runers/)
})

test('a checkout that lacks the pull request fails, and a push whose base is gone runs every skill', async (t) => {
  const box = await actionBox(t)
  const absent = 'a'.repeat(40)
  const base = { sha: box.git('rev-parse', 'HEAD') }
  const target = await box.job({
    pull_request: { number: 5, base, head: { sha: absent, repo: { full_name: 'team/skills' } } },
  })
  assert.deepEqual([target.failed, target.result], [true, ''])
  assert.match(target.commands[0], /^::error.*does not hold the pull request/)
  const forced = await box.job({ before: absent })
  assert.deepEqual([forced.result, namesRun(forced)], ['passed', ['a', 'b']])
})
