// A plugin's tests write values of these types by hand, and must go on compiling. So a member that a release adds is
// optional in the exported type. A handler's payload always has it.

import type * as chain from './chain.ts'
import type * as page from './page.ts'
import type * as skill from './skill.ts'

type WithOptional<Type, Name extends keyof Type> = Omit<Type, Name> & Partial<Pick<Type, Name>>

type AddedToAppFiles = 'has' | 'reportProblem' | 'problemsWith'

export type Chain = WithOptional<chain.Chain, 'text'>
export type FormSearch = WithOptional<page.FormSearch, AddedToAppFiles>
export type RouteSearch = WithOptional<page.RouteSearch, AddedToAppFiles>
export type Skill = WithOptional<skill.Skill, 'text' | 'readState' | 'readFindings' | 'symlinks'>
