/** What to do about a `secret` finding, in a line of text or in a file as a whole. */
export const SECRET_HINTS = {
  line: 'Revoke it, and read it from the environment. If it is harmless, put not-a-secret on its line.',
  file: 'Move it out of the skill. If it is harmless, set skills.rules.secret to "off" in the config.',
}
