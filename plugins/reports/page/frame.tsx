// What is around every view: the way back up, the heading, and an eval's tabs.

import type { ComponentChildren } from 'preact'
import { useEffect } from 'preact/hooks'
import type { EvalBlock } from '../page-data.ts'
import { suite } from './blocks.ts'
import { listDrafts, useDrafts } from './drafts.ts'
import { Link, VerdictBadge } from './parts.tsx'
import { currentPlace, hrefOf, type Place } from './place.ts'
import { Words } from './text.tsx'

export type Crumb = [name: ComponentChildren, to: Place]

export function suiteCrumbs(evalId?: string): Crumb[] {
  if (!suite) return []
  const skill = suite.skills.find(({ evals }) => evals.some(({ run_id }) => run_id === evalId))
  const top: Crumb = ['Suite', {}]
  return skill ? [top, [<Words key="place">{skill.place}</Words>, { skill: skill.place }]] : [top]
}

/** The way up from a view within an eval. It always shows the eval's verdict. */
export function evalCrumbs({ results: { run_id, skill, models, summary } }: EvalBlock): Crumb[] {
  const name = suite ? [summary.agents?.tested, ...models].join(' · ') : skill.name
  const label = (
    <>
      <Words>{name}</Words> <VerdictBadge verdict={summary.verdict} />
    </>
  )
  return [...suiteCrumbs(run_id), [label, { eval: run_id }]]
}

interface HeaderProps {
  crumbs: Crumb[]
  /** Also the name of the place in the browser's history. */
  title: string
  badge?: ComponentChildren
  facts?: (string | false | null | undefined)[]
  children?: ComponentChildren
}

export function Header({ crumbs, title, badge, facts = [], children }: HeaderProps) {
  useDrafts()
  useEffect(() => {
    document.title = `${title}: skill ${suite ? 'suite' : 'eval'}`
  }, [title])
  const drafts = listDrafts().length
  const { eval: evalId, view } = currentPlace()
  return (
    <header>
      <div class="top">
        <nav aria-label="Breadcrumb" class="crumbs">
          {crumbs.map(([name, to], at) => (
            <Link key={at} to={to}>
              {name}
            </Link>
          ))}
        </nav>
        {drafts > 0 && view !== 'review' && <Link to={{ eval: evalId, view: 'review' }}>Your review ({drafts})</Link>}
      </div>
      <h1 tabIndex={-1}>
        <Words>{title}</Words> {badge}
      </h1>
      <p class="facts">
        {facts.filter(Boolean).map((fact, at) => (
          <span key={at}>
            <Words>{String(fact)}</Words>
          </span>
        ))}
      </p>
      {children}
    </header>
  )
}

export function Tabs({ evalId, tabs }: { evalId?: string; tabs: Record<string, string | false> }) {
  const { view = '' } = currentPlace()
  return (
    <nav aria-label="Views" class="tabs">
      {Object.entries(tabs).map(
        ([name, label]) =>
          label && (
            <a key={name} href={hrefOf({ eval: evalId, view: name })} aria-current={name === view ? 'page' : undefined}>
              {label}
            </a>
          ),
      )}
    </nav>
  )
}
