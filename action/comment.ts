// Keeps one comment on the pull request up to date. The verdict is the job's, so a failure here only warns.

import { readFileSync } from 'node:fs'
import { messageOf } from '../lib/core/errors.ts'
import { itemsOf, mappingOf } from '../lib/core/mapping.ts'
import { pullRequestNumber, whyOnlyValidation } from './event.ts'
import { annotate, readName, variable } from './runner.ts'

const PAGE_SIZE = 100
const MAX_PAGES = 30
const WAIT_MS = 30_000

async function callApi(method: string, path: string, body?: object): Promise<unknown> {
  const response = await fetch(`${variable('GITHUB_API_URL')}/repos/${variable('GITHUB_REPOSITORY')}/issues/${path}`, {
    method,
    headers: { accept: 'application/vnd.github+json', authorization: `Bearer ${variable('SKILLWRIGHT_TOKEN')}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(WAIT_MS),
  })
  if (!response.ok) throw new Error(`GitHub answered ${response.status}`)
  return response.json()
}

/** Anybody can write the marker, so only a bot's comment is taken for ours. */
async function findComment(number: number, marker: string): Promise<unknown> {
  for (let page = 1; page <= MAX_PAGES; page++) {
    const comments = itemsOf(await callApi('GET', `${number}/comments?per_page=${PAGE_SIZE}&page=${page}`)).map(
      mappingOf,
    )
    const ours = comments.find(({ body, user }) => String(body).startsWith(marker) && mappingOf(user).type === 'Bot')
    if (ours || comments.length < PAGE_SIZE) return ours?.id
  }
  return undefined
}

export async function commentOnPullRequest(): Promise<void> {
  const number = pullRequestNumber()
  if (number === undefined) return
  const marker = `<!-- skillwright: ${readName()} -->`
  const job = `${variable('GITHUB_SERVER_URL')}/${variable('GITHUB_REPOSITORY')}/actions/runs/${variable('GITHUB_RUN_ID')}`
  const artifact = variable('SKILLWRIGHT_ARTIFACT')
  const links = [...(artifact ? [`[Download the report](${artifact})`] : []), `[See the job](${job})`]
  const body = [marker, readFileSync(variable('SKILLWRIGHT_SUMMARY'), 'utf8'), links.join(' · ')].join('\n')
  try {
    const id = await findComment(number, marker)
    await (id === undefined
      ? callApi('POST', `${number}/comments`, { body })
      : callApi('PATCH', `comments/${id}`, { body }))
  } catch (error) {
    const remedy = whyOnlyValidation()
      ? 'The token of such a pull request can only read.'
      : 'Give the job the permission "pull-requests: write".'
    annotate(
      'warning',
      `No comment was written on the pull request: ${messageOf(error)}. ${remedy} The job's summary has it.`,
    )
  }
}
