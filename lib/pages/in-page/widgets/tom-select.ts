import { REACTION_MS, until } from '../wait.ts'

interface TomSelect {
  dropdown: HTMLElement
  refreshTimeout: number | null
  options: Record<string, Record<string, unknown>>
  settings: { labelField: string }
  addItem(value: string): void
  createItem(text: string): void
  clear(): void
  close(): void
  blur(): void
}

export const tomSelectOf = (control: HTMLElement) => (control as { tomselect?: TomSelect }).tomselect

/** Enter would take whichever option is highlighted, and that may only resemble the tag. */
export function addTomSelectTag(instance: TomSelect, tag: string): void {
  const [value] =
    Object.entries(instance.options).find(([, option]) => option[instance.settings.labelField] === tag) ?? []
  if (value === undefined) instance.createItem(tag)
  else instance.addItem(value)
}

/** Tom Select opens its list a moment after the last key, even if it has been left by then. */
export async function leaveTomSelect(control: HTMLElement): Promise<void> {
  const instance = tomSelectOf(control)
  await until(() => !instance?.refreshTimeout, REACTION_MS)
  instance?.close()
  instance?.blur()
}
