/** A version 4 UUID. Ours must be unique, not secret, and loading `crypto` costs a tenth of Node's start. */
export const randomId = () =>
  'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (place) => {
    const digit = Math.floor(Math.random() * 16)
    return (place === 'x' ? digit : 8 + (digit % 4)).toString(16)
  })
