# Any file can be a place of a pin, and a deleted file is passed to no hook, so these always run.
- id: chartkit-verify
  name: chartkit verify
  description: Check vendored trees, generated files, renders and pins. Offline and read only.
  entry: chartkit verify
  language: golang
  pass_filenames: false
  always_run: true

- id: chartkit-generate
  name: chartkit generate
  description: Refresh values.schema.json and the README of each chart.
  entry: chartkit generate
  language: golang
  pass_filenames: false
  always_run: true
