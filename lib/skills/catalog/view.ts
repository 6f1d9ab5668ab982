import type { Target } from '../../../hooks/skill.ts'
import { shippedPath } from '../../core/files/package-root.ts'
import { type Catalog, extraRoots } from '../hosts/host.ts'
import { HOSTS } from '../hosts/index.ts'

/** The rules by which installed skills are found and listed: a host's, or our own. */
export interface View extends Omit<Catalog, 'read'> {
  title: string
  /** Both are absent in our own view, which takes a skill as it was meant. */
  target?: Target
  read?: Catalog['read']
}

export const OWN_VIEW: View = {
  title: 'skill-writer',
  roots: (where) => [
    ['bundled', shippedPath('skills')],
    ...extraRoots(where),
    ['managed', where.config.skills.managedDir],
    ['project', where.config.skills.projectDir],
  ],
  search: { depth: 3 },
  hides: ['requirements', 'status', 'opted-out'],
  room: () => ({ unit: 'characters' }),
}

export function viewOf(target: Target | undefined): View {
  if (target === undefined) return OWN_VIEW
  const { catalog, title } = HOSTS[target]
  if (!catalog) throw new TypeError(`${title} has no catalog`)
  return { ...catalog, title, target }
}
