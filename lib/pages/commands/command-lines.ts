import type { Page, Route } from '../../../hooks/page-schema.ts'
import { type Context, commandLine } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { nameRoutes } from '../app/routes.ts'
import { isLiveOnly } from '../sources/live.ts'
import { generatedSkills, readStored } from '../workspace/workspace.ts'

/** One of our commands for this app, ready for a shell. */
export function appCommandLine(ctx: Context, name: string, ...words: string[]): string {
  return commandLine(ctx, name, ...words, ...(ctx.root === ctx.cwd ? [] : ['--root', ctx.root]))
}

/** With `url`, where the app runs, the command reads the running page too. */
export function regenerateLine(page: Page, ctx: Context, url?: URL): string {
  const record = readStored('slice.json', page.skill, ctx)
  const name = ['--name', page.skill, '--overwrite']
  if (record && isLiveOnly(record))
    return appCommandLine(ctx, 'generate', '--live', '--url', `${url?.origin ?? record.origin}${record.path}`, ...name)
  const entry = record?.route.framework === 'given' ? ['--entry', record.route.entry] : []
  return appCommandLine(
    ctx,
    'generate',
    '--route',
    page.route,
    ...entry,
    ...name,
    ...(url ? ['--live', '--url', url.href] : []),
  )
}

/** Each route's skill name: the one that it was given before, or else one made from the route. */
export function readSkillNames(routes: Route[], ctx: Context): Map<string, string> {
  const taken = generatedSkills(ctx).flatMap((skill): [string, string][] => {
    try {
      const record = readStored('slice.json', skill, ctx)
      if (!record) return []
      // A skill that was made from the running page keeps its name, and is no route's.
      return [[isLiveOnly(record) ? skill : record.route.route, skill]]
    } catch (error) {
      ctx.log.warn(messageOf(error))
      return []
    }
  })
  return nameRoutes(routes, new Map(taken.toReversed()))
}
