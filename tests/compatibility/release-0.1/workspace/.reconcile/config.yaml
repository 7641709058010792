schema: 1
runbooks: [runbook.yaml, AGENTS.md]
memos: [memo.md]
fail_on: [contradicting, resurrected]
min_confidence: 0.6
max_age: 1000 versions
secret_sources:
  .env: team vault
