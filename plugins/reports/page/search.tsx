// Searches the verdicts' reasons, the transcripts and the files.

import { useMemo } from 'preact/hooks'
import type { RunResult } from '../../../hooks/results-schema.ts'
import { cellText, evidenceText } from '../../../lib/evals/results/wording.ts'
import type { RunPart } from '../page-data.ts'
import { isLoading, peekAtRun, readEval, suite } from './blocks.ts'
import { findInPart, findInText, type Match } from './find.ts'
import { Card, Link } from './parts.tsx'
import { adjustPlace, type Place } from './place.ts'
import { legible, Words } from './text.tsx'
import { placeOfPart } from './transcript.tsx'

const MAX_HITS = 100

interface Hit {
  to: Place
  title: string
  match?: Match
}

const isCut = ({ text }: RunPart) => text.pieces.length > 1

function searchRun(evalId: string, run: RunResult, query: string): { hits: Hit[]; isWhole: boolean } {
  const parts = peekAtRun(evalId, run.id)?.parts
  const inVerdicts = run.verdicts.flatMap((verdict) => {
    const { criterion } = verdict
    const match = findInText(evidenceText(verdict), query)
    const title = `criterion ${criterion}, ${cellText(run, criterion)}`
    return match ? { to: { eval: evalId, run: run.id, criterion }, title, match } : []
  })
  const inParts = (parts ?? []).flatMap((part) => {
    const match = findInPart(part, query)
    const to = { ...placeOfPart(evalId, run.id, part), q: query }
    return match || findInText(part.file ?? '', query) ? { to, title: `${part.title} ${part.file ?? ''}`, match } : []
  })
  return { hits: [...inVerdicts, ...inParts], isWhole: parts !== undefined && !parts.some(isCut) }
}

function search(evalIds: string[], query: string): { hits: Hit[]; isWhole: boolean } {
  const found = { hits: [] as Hit[], isWhole: true }
  for (const evalId of evalIds) {
    const results = readEval(evalId)?.results
    if (!results) found.isWhole = false
    const subject = suite && results ? [results.skill.name, results.summary.agents?.tested, ...results.models] : []
    for (const { id, runs } of results?.scenarios ?? []) {
      for (const run of runs) {
        if (found.hits.length > MAX_HITS) return found
        const { hits, isWhole } = searchRun(evalId, run, query)
        found.isWhole &&= isWhole
        for (const hit of hits) found.hits.push({ ...hit, title: [...subject, id, run.label, hit.title].join(' · ') })
      }
    }
  }
  return found
}

export function Search({ evalIds, query = '' }: { evalIds: string[]; query?: string }) {
  const found = useMemo(() => (query.trim() ? search(evalIds, query) : undefined), [query, isLoading()])
  function submit(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault()
    adjustPlace({ q: String(new FormData(event.currentTarget).get('q')) })
  }
  const label = 'Words in a reason, a transcript or a file'
  const count =
    found && (found.hits.length > MAX_HITS ? `These are the first ${MAX_HITS}.` : `Found: ${found.hits.length}.`)
  return (
    <Card title="Search the runs">
      <form class="filter" onSubmit={submit}>
        <input type="search" name="q" aria-label={label} placeholder={label} dir="auto" defaultValue={query} />
        <button type="submit">Search</button>
      </form>
      <p role="status" class="muted">
        {count}{' '}
        {found?.isWhole === false &&
          'Some of the runs are not whole in this page, and only what it holds was searched.'}
      </p>
      <ol class="hits">
        {found?.hits.slice(0, MAX_HITS).map(({ to, title, match }, at) => (
          <li key={at}>
            <Link to={to}>
              <Words>{title}</Words>
            </Link>
            {match && (
              <div class="why" dir="auto">
                {legible(match.before)}
                <mark>{legible(match.words)}</mark>
                {legible(match.after)}
              </div>
            )}
          </li>
        ))}
      </ol>
    </Card>
  )
}
