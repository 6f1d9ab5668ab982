// What started the workflow, and so what to compare with and whether there are secrets to run with.

import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { mappingOf } from '../lib/core/mapping.ts'
import { variable } from './runner.ts'

const readEvent = () => mappingOf(JSON.parse(readFileSync(variable('GITHUB_EVENT_PATH'), 'utf8')))

const at = (value: unknown, ...keys: string[]) => keys.reduce((inner, key) => mappingOf(inner)[key], value)

export function pullRequestNumber(): number | undefined {
  const number = at(readEvent(), 'pull_request', 'number')
  return typeof number === 'number' ? number : undefined
}

/**
 * Why no scenario may run, if none may. A fork gets no secrets. Where an event such as `pull_request_target` gives it
 * some, its skills and its config are a stranger's code, and must not get them.
 */
export function whyOnlyValidation(): string | undefined {
  const event = readEvent()
  const repository = at(event, 'repository', 'full_name')
  const heads = [
    ...(event.pull_request ? [at(event, 'pull_request', 'head', 'repo', 'full_name')] : []),
    ...(event.workflow_run ? [at(event, 'workflow_run', 'head_repository', 'full_name')] : []),
  ]
  if (heads.some((head) => head !== repository))
    return "This pull request comes from a fork, so it is not run with the repository's secrets."
  if (at(event, 'issue', 'pull_request')) return 'A comment does not say whether its pull request comes from a fork.'
  return variable('GITHUB_ACTOR') === 'dependabot[bot]'
    ? "Dependabot gets none of the repository's secrets."
    : undefined
}

const git = (...args: string[]) => spawnSync('git', args, { encoding: 'utf8' })

const parentsOfHead = () =>
  [...git('cat-file', 'commit', 'HEAD').stdout.matchAll(/^parent (\w+)$/gm)].map(([, id]) => id)

const hasCommit = (id: string) => git('cat-file', '-e', `${id}^{commit}`).status === 0

/** On `pull_request_target`, the checkout is the base branch unless the workflow says otherwise. */
export function checkCheckout(): void {
  const head = at(readEvent(), 'pull_request', 'head', 'sha')
  if (typeof head !== 'string' || parentsOfHead().includes(head)) return
  if (git('merge-base', '--is-ancestor', '--', head, 'HEAD').status === 0) return
  throw new Error(
    `The checkout does not hold the pull request's commit ${head}, so nothing of it would be checked. Use the event pull_request, or give actions/checkout that ref.`,
  )
}

function baseOf(event: Record<string, unknown>): unknown {
  if (!event.pull_request) return at(event, 'merge_group', 'base_sha') ?? event.before
  // GitHub checks out a merge into the base as it is now, and the event may name an earlier commit of that.
  const [base, head] = parentsOfHead()
  return head === at(event, 'pull_request', 'head', 'sha') ? base : at(event, 'pull_request', 'base', 'sha')
}

/** The value for --changed. `undefined` runs every skill, as for a schedule or a new branch. */
export function findBase(): string | undefined {
  const given = variable('SKILLWRIGHT_CHANGED')
  if (given !== 'auto') return given === 'all' || given === '' ? undefined : given
  const base = String(baseOf(readEvent()))
  if (!/^[0-9a-f]{40,64}$/.test(base) || /^0+$/.test(base)) return undefined
  if (!hasCommit(base)) {
    const isShallow = git('rev-parse', '--is-shallow-repository').stdout.trim() === 'true'
    git('fetch', '--quiet', '--no-tags', ...(isShallow ? ['--depth=1'] : []), 'origin', base)
  }
  // After a forced push, the commit before it may be gone. Of a pull request's base, the suite says that it is missing.
  return hasCommit(base) || pullRequestNumber() !== undefined ? base : undefined
}
