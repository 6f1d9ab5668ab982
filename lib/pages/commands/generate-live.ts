// Generates a skill from a running page alone.

import type { Route } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { sha256 } from '../../core/sha256.ts'
import type { PageMeasurer } from '../browser/measure.ts'
import { publicAddress, routeOf } from '../live/address.ts'
import { chosenForm, developerSource, withChosenForm } from '../sources/developer.ts'
import { LIVE_ONLY, liveSource } from '../sources/live.ts'
import { mergePage } from '../sources/merge.ts'
import type { Live } from '../workspace/workspace-schema.ts'
import { type Progress, readEarlier, writeGenerated } from './generated.ts'

export const liveRoute = (url: URL): Route => ({ route: routeOf(url), entry: '', framework: LIVE_ONLY })

export async function generateFromLive(
  url: URL,
  skill: string,
  form: string | undefined,
  measurer: PageMeasurer,
  ctx: Context,
): Promise<Progress> {
  let route = liveRoute(url)
  const earlier = readEarlier(route, skill, ctx)
  const answers = withChosenForm(earlier.answers, form)
  const developer = developerSource(answers)
  const merge = (reading?: Live) => mergePage(route.route, skill, { live: reading && liveSource(reading), developer })
  const target = {
    page: merge(),
    address: url.href,
    fingerprint: '',
    earlier: earlier.live,
    form: chosenForm(answers),
    merge,
  }
  const { live: reading, url: ended = url, need, problems, blocked } = await measurer.measure(target)
  if (!reading?.form) return { status: 'failed', need, problems, blocked_requests: blocked }

  if (routeOf(ended) !== route.route)
    problems.push(`${url.href} led to ${ended.origin}${publicAddress(ended)}, whose form was read`)
  route = liveRoute(ended)
  const [name, ...others] = reading.form.forms
  if (others.length > 0 && chosenForm(answers) === undefined)
    problems.push(
      `The skill is for the form "${name}". --form chooses another: ${others.map((other) => `"${other}"`).join(', ')}`,
    )
  const live = liveSource({ ...reading, facts_sha256: sha256(JSON.stringify(reading.form)) })
  const page = { ...merge(live.reading), address: publicAddress(ended) }
  if (page.fields.length === 0)
    return {
      status: 'failed',
      route: route.route,
      problems: ["None of the form's controls can be set", ...problems],
      blocked_requests: blocked,
    }
  const basis = { route, path: page.address, origin: url.origin }
  const written = await writeGenerated({ page, sources: { live, developer }, basis, earlier }, ctx)
  return {
    ...written,
    route: route.route,
    problems: [...written.problems, ...problems],
    need,
    blocked_requests: blocked,
  }
}
