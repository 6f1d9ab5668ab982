// The verdicts that this reader has given. The browser keeps them, if it will, until they are saved as a file.

import { useLayoutEffect, useState } from 'preact/hooks'
import type { Review } from '../../../lib/evals/review/review-schema.ts'
import { evalIds, readRun } from './blocks.ts'

export type Draft = Review['verdicts'][number] & {
  /** The eval as the page knows it. For merged shards, that is not the one that holds the run. */
  shownIn: string
}

// One key for each verdict, so that two tabs do not overwrite each other's work.
const DRAFT_KEY = 'skillwright-review:'
const NAME_KEY = 'skillwright-reviewer'
const CHANGED = 'drafts-changed'

/** What the browser refused to store. `null` is a deletion. */
const unstored = new Map<string, string | null>()

function readAll(): Map<string, string | null> {
  try {
    return new Map([...Object.entries<string>(localStorage), ...unstored])
  } catch {
    return unstored
  }
}

function write(key: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(key)
    else localStorage.setItem(key, value)
    unstored.delete(key)
  } catch {
    unstored.set(key, value)
  }
  dispatchEvent(new Event(CHANGED))
}

export const isForgetful = () => [...unstored.values()].some(Boolean)

export const reviewerName = () => readAll().get(NAME_KEY) ?? ''
export const setReviewerName = (name: string) => write(NAME_KEY, name)

export const keepDraft = (draft: Draft) => write(DRAFT_KEY + draft.fingerprint, JSON.stringify(draft))
export const dropDraft = ({ fingerprint }: Draft) => write(DRAFT_KEY + fingerprint, null)

function parseDraft(json: string | null | undefined): Draft | undefined {
  try {
    return JSON.parse(json ?? '') ?? undefined
  } catch {
    return undefined
  }
}

export const draftOf = (fingerprint: string) => parseDraft(readAll().get(DRAFT_KEY + fingerprint))

/** Those about this page's evals, the oldest first. A browser may give all local files one storage. */
export const listDrafts = () =>
  [...readAll()]
    .flatMap(([key, json]) => (key.startsWith(DRAFT_KEY) && parseDraft(json)) || [])
    .filter(({ shownIn }) => evalIds.includes(shownIn))
    .sort((a, b) => Date.parse(a.reviewed_at) - Date.parse(b.reviewed_at))

/** False for a draft that was made in a report from before a regrade, or after one. */
export const fitsPage = ({ shownIn, run, criterion, fingerprint }: Draft) =>
  readRun(shownIn, run)?.fingerprints[criterion] === fingerprint

/** Draws the component again when a draft changes, here or in another tab. */
export function useDrafts(): void {
  const [, setChanges] = useState(0)
  useLayoutEffect(() => {
    const listening = new AbortController()
    for (const event of [CHANGED, 'storage'])
      addEventListener(event, () => setChanges((changes) => changes + 1), { signal: listening.signal })
    return () => listening.abort()
  }, [])
}
