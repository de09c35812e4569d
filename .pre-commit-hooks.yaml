- id: tacita
  name: Find secrets
  description: Fails if a file holds a secret. Needs `tacita` on the PATH.
  entry: tacita scan
  args: ["--"]
  language: system
  require_serial: true
