/** below builds the paths of the pages under one, whose names may hold / ? # or %. */
export const below =
  (path: string) =>
  (name: string | number = ''): string =>
    `${path}/${encodeURIComponent(name)}`

export const providerPath = below('/providers')
export const recipientPath = below('/recipients')
export const templatePath = below('/templates')
