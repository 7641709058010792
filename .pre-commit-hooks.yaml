- id: reconcile
  name: reconcile
  description: Fail on the memo and runbook findings that this commit introduces.
  entry: reconcile check --staged
  language: python
  # Any commit can matter: deleting a source file leaves the memo lines that name it dangling.
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
