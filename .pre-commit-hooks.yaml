- id: pawl
  name: pawl check
  description: Refuses a commit that breaks, leaks or weakens anything. Builds Pawl on first use.
  entry: pawl check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: pawl-system
  name: pawl check
  description: The same, with the `pawl` that is on the PATH.
  entry: pawl check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
