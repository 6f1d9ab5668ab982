// Every place in the report is a URL, whose hash is a query string. Back returns to the link that was followed.

import { useLayoutEffect, useState } from 'preact/hooks'
import { suite } from './blocks.ts'

type Key =
  'skill' | 'eval' | 'view' | 'scenario' | 'run' | 'criterion' | 'entry' | 'file' | 'q' | 'show' | 'all' | 'runs'

export type Place = Partial<Record<Key, string>>

/** What a place remembers of the moment at which it was left. */
interface Departure {
  scroll: number
  href: string
  /** Which of the links with that address. */
  index: number
}

export const currentPlace = (): Place => Object.fromEntries(new URLSearchParams(location.hash.slice(1)))

export function hrefOf(place: Place): string {
  const entries = Object.entries(place).filter(([key, value]) => value && (key !== 'eval' || suite))
  return `#${new URLSearchParams(entries)}`
}

const ADJUSTED = 'place-adjusted'

/** Changes a filter or a choice of this place, with no new step in the history. */
export function adjustPlace(changes: Place): void {
  history.replaceState(null, '', hrefOf({ ...currentPlace(), ...changes }))
  dispatchEvent(new Event(ADJUSTED))
}

const linksTo = (href: string) => [...document.querySelectorAll('a')].filter((link) => link.href === href)

/** A reader who goes through the tabs by keyboard stays among them. */
let cameByTab = false

function noteDeparture({ target }: Event): void {
  const link = target instanceof Element ? target.closest('a') : null
  if (!link?.href.includes('#')) return
  cameByTab = link.matches('.tabs a')
  const departure: Departure = { scroll: scrollY, href: link.href, index: linksTo(link.href).indexOf(link) }
  history.replaceState(departure, '')
}

/** Puts the focus and the scroll where a reader expects them, once a new place has been drawn. */
function arrive(isFirst: boolean): void {
  const departure: Departure | null = history.state
  const cited = document.querySelector<HTMLElement>('[data-arrive]')
  if (departure) {
    linksTo(departure.href)[departure.index]?.focus({ preventScroll: true })
    scrollTo(0, departure.scroll)
  } else if (cited) {
    cited.focus({ preventScroll: true })
    cited.scrollIntoView()
    cited.querySelector('mark')?.scrollIntoView({ block: 'nearest' })
  } else {
    if (!isFirst)
      document.querySelector<HTMLElement>(cameByTab ? '.tabs [aria-current]' : 'h1')?.focus({ preventScroll: true })
    scrollTo(0, 0)
  }
}

/** The current place, and a number that changes whenever the reader moves to another. */
export function usePlace(): { place: Place; visit: number } {
  const [state, setState] = useState({ place: currentPlace(), visit: 0, isLoaded: false })
  useLayoutEffect(() => {
    history.scrollRestoration = 'manual'
    addEventListener('click', noteDeparture, true)
    addEventListener('hashchange', () => setState((old) => ({ ...old, place: currentPlace(), visit: old.visit + 1 })))
    addEventListener(ADJUSTED, () => setState((old) => ({ ...old, place: currentPlace() })))
    addEventListener('DOMContentLoaded', () => setState((old) => ({ ...old, isLoaded: true })))
  }, [])
  useLayoutEffect(() => arrive(state.visit === 0), [state.visit])
  // A link into a run has nothing to scroll to until that run's block has loaded.
  useLayoutEffect(() => {
    if (state.isLoaded && document.querySelector('[data-arrive]')) arrive(true)
  }, [state.isLoaded])
  return state
}
