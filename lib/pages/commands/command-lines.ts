import type { Page, Route } from '../../../hooks/page-schema.ts'
import { type Context, commandLine } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { nameRoutes } from '../app/routes.ts'
import { generatedSkills, readStored } from '../workspace/workspace.ts'

/** One of our commands for this app, ready for a shell. */
export function appCommandLine(ctx: Context, name: string, ...words: string[]): string {
  return commandLine(ctx, name, ...words, ...(ctx.root === ctx.cwd ? [] : ['--root', ctx.root]))
}

export function regenerateLine(page: Page, ctx: Context): string {
  const route = readStored('slice.json', page.skill, ctx)?.route
  const entry = route?.framework === 'given' ? ['--entry', route.entry] : []
  return appCommandLine(ctx, 'generate', '--route', page.route, ...entry, '--name', page.skill, '--overwrite')
}

/** Each route's skill name: the one that it was given before, or else one made from the route. */
export function readSkillNames(routes: Route[], ctx: Context): Map<string, string> {
  const taken = generatedSkills(ctx).flatMap((skill): [string, string][] => {
    try {
      const route = readStored('slice.json', skill, ctx)?.route.route
      return route === undefined ? [] : [[route, skill]]
    } catch (error) {
      ctx.log.warn(messageOf(error))
      return []
    }
  })
  return nameRoutes(routes, new Map(taken.toReversed()))
}
