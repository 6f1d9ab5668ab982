import { useEffect, useState } from 'react'

export function Invite() {
  const [roles, setRoles] = useState([])
  useEffect(() => {
    fetch('/api/roles')
      .then((response) => response.json())
      .then(setRoles)
  }, [])
  return (
    <form method="post">
      <h1>Invite a teammate</h1>
      <label>
        Email <input name="email" type="email" required />
      </label>
      <label>
        Role
        <select name="role" required>
          {roles.map((role) => (
            <option key={role}>{role}</option>
          ))}
        </select>
      </label>
      <button type="submit">Invite</button>
    </form>
  )
}
