"""One small runbook in each accepted shape. Every one in RULE_SHAPES holds the rules in TEXTS."""

TEXTS = ["Deploy from release.", "Retry three times.", "Back up nightly."]

RULE_SHAPES = {
    "maps.yaml": """\
# Rules for the agent.
version: 1.4.0  # bump me
rules:
  # The first.
  - id: deploy
    text: Deploy from release.  # since March
  - id: retry
    text: "Retry three times."
    owner: ops
  - id: backup
    text: 'Back up nightly.'
# The end.
""",
    "flush.yaml": """\
---
version: "1.10"
rules:
-   name: deploy
    rule: Deploy from
        release.

-   name: retry
    rule: |  # literal
        Retry three times.

-   name: backup
    rule: >-
        Back up
        nightly.
...
""",
    "strings.yaml": "version: 14\nrules:\n" + "".join(f"  - {text}\n" for text in TEXTS),
    "bare-list.yaml": "- Deploy from release.\n- Retry three times.\n-\n  Back up nightly.\n",
    "id-to-text.yaml": """\
version: v1.4
rules:
    deploy: Deploy from release.
    retry:
        Retry three times.
    backup: !!str Back up nightly.
""",
    "id-to-map.yaml": """\
version: 2026-03-06
rules:
  deploy:
    text: Deploy from release.
  retry: {text: Retry three times.}
  backup:
    text: &nightly Back up nightly.
    level: must
""",
    "listed-pairs.yaml": """\
version: 3
rules:
  - deploy: Deploy from release.
    retry: Retry three times.
  - backup: Back up nightly.
""",
    "top-sections.yaml": """\
name: Game server
Deploys:
  - Deploy from release.
  - Retry three times.
Data:
  - Back up nightly.
version: 1.4
""",
    "titled-sections.yaml": """\
version: 1.4
sections:
  - title: Deploys
    rules:
      - {id: deploy, text: Deploy from release.}
      - {id: retry, text: Retry three times.}
  - title: Data
    rules:
      - id: backup
        text: Back up nightly.
""",
    "keyed-sections.yaml": """\
version: 1.4
rules:
  deploys:
    deploy: Deploy from release.
    retry: Retry three times.
  data:
    backup: Back up nightly.
""",
    "listed-sections.yaml": """\
version: 1.4
rules:
  - deploys:
      - Deploy from release.
      - Retry three times.
  - data:
      - Back up nightly.
""",
    "section-fields.yaml": """\
version: 1.4
rules:
  - id: deploy
    section: Deploys
    text: Deploy from release.
  - id: retry
    section: Deploys
    text: Retry three times.
  - id: backup
    section: Data
    text: Back up nightly.
""",
    "merged.yaml": """\
version: 1.4
meta:
  usual: &usual {level: must, text: Retry three times.}
  words: &words Back up nightly.
rules:
  - id: deploy
    <<: *usual
    text: Deploy from release.
  - id: retry
    <<: *usual
  - id: backup
    text: *words
""",
    "flow.yaml": "version: 1.4\nrules: [Deploy from release., Retry three times., Back up nightly.]\n",
    "flow-lines.yaml": """\
version: 1.4
rules: [
  Deploy from release.,  # one
  Retry three times.,
  Back up nightly.  # three
]
""",
    "json.yaml": """\
{
  "version": "1.4",
  "rules": [
    {"id": "deploy", "text": "Deploy from release."},
    {"id": "retry", "text": "Retry three times."},
    {"id": "backup", "text": "Back up nightly."}
  ]
}
""",
    "bullets.md": "# Rules\n\n- Deploy from release.\n- Retry three\n  times.\n- Back up nightly.\n",
    "sections.md": """\
---
version: "1.4"
---
# Game server

## Deploys

* Deploy from release. <!-- since March -->

* Retry three times.

## Data
1. Back up nightly.
""",
    "paragraphs.md": """\
# Game server
**Version:** 1.4
Deploy from release.

Retry three times.

Back up nightly.
""",
    "quoted.md": "Version: 7\n\n> - Deploy from release.\n> - Retry three times.\n> - Back up nightly.\n",
    "tagged.md": "<rules>\n- Deploy from release.\n- Retry three times.\n- Back up nightly.\n</rules>\n",
}

_YAML = "version: 1.4\nrules:\n  - id: deploy\n    text: Deploy from release.\n"
_MARKDOWN = "# Game server\n\nVersion: 1.4\n\n- Deploy from release.\n\n## Changelog\n\n"

# Each tells of 1.3 and then 1.4.
LOG_SHAPES = {
    "entries.yaml": _YAML
    + """\
changelog:
  - id: cl-1
    version: 1.3
    date: 2026-01-05
    change: added
    rule: deploy
  - id: cl-2
    version: 1.4
    date: 2026-03-06
    change: changed
    rule: deploy
    was: Deploy from main.
    # Agreed in review.
""",
    "newest-first.yaml": """\
version: "1.4"
history:
# The current one.
- {version: "1.4", type: changed, rule: deploy, old: Deploy from main., why: Safer.}
- {version: "1.3", type: added, rule: deploy}
rules: {deploy: Deploy from release.}
""",
    "notes.yaml": _YAML
    + """\
changelog:
  - version: 1.4
    date: 2026-03-06
    changes:
      - Safer deploys.

  - version: 1.3
    changes: [First rules.]
""",
    "nested-entries.yaml": _YAML
    + """\
changelog:
  - version: 1.3
    entries:
      - {change: added, rule: deploy}
  - version: 1.4
    entries:
      - {change: changed, rule: deploy}
""",
    "by-version.yaml": _YAML + "changelog:\n  v1.3:\n  - First rules.\n  v1.4:\n  - Safer deploys.\n",
    "by-dated-version.yaml": _YAML
    + "changelog:\n  1.4 (2026-03-06): Safer deploys.\n  1.3 (2026-01-05): First.\n",
    "by-version-maps.yaml": _YAML
    + "changelog:\n  '1.4':\n    date: 2026-03-06\n    notes: [Safer.]\n  '1.3':\n    notes: [First.]\n",
    "by-version-entry.yaml": _YAML
    + "changelog:\n  1.3: {note: First.}\n  1.4: {rule: deploy, note: Safer.}\n",
    "by-id.yaml": _YAML + "changelog:\n  a:\n    version: 1.3\n  b:\n    version: 1.4\n    note: Safer.\n",
    "by-kind.yaml": _YAML
    + "changelog:\n  - version: 1.4\n    changed: [deploy]\n  - version: 1.3\n    added: [deploy]\n",
    "pairs.yaml": _YAML + "changelog:\n  - 1.3: First rules.\n  - 1.4: Safer deploys.\n",
    "sentences.yaml": _YAML + "changelog:\n  - 1.4 - Safer deploys.\n  - 1.3 - First rules.\n",
    "headings.md": _MARKDOWN
    + """\
## [1.4](https://example.com/1.4) - 2026-03-06

### Changed

- Safer deploys.

## [1.3] - 2026-01-05

- First rules.

[1.3]: https://example.com/1.3
""",
    "oldest-first.md": _MARKDOWN + "### v1.3\n* First rules.\n\n### v1.4\n* Safer deploys.\n## Contacts\n",
    "bullets.md": _MARKDOWN
    + "- **1.4** (2026-03-06): Safer deploys.\n- **1.3** (2026-01-05): First rules.\n",
    "nested.md": _MARKDOWN + "- 1.3\n    - First rules.\n- 1.4\n    - Safer deploys.\n",
    "labels.md": _MARKDOWN + "**1.4**\n- Safer deploys.\n\n**1.3**\n- First rules.\n",
    "paragraphs.md": _MARKDOWN + "1.3: First rules.\n\n1.4: Safer deploys.\n## Contacts\n",
    "table.md": _MARKDOWN
    + "| Version | Author | Changes |\n|---|---|---|\n| 1.4 | ops | Safer. |\n| 1.3 | ops | First. |\n",
    "full-table.md": _MARKDOWN
    + """\
| Id | Version | Date | Change | Rule | Was | Why |
| --- | --- | --- | --- | --- | --- | --- |
| cl-1 | 1.3 | 2026-01-05 | added | deploy | | First rules. |
| cl-2 | 1.4 | 2026-03-06 | changed | deploy | Deploy from main. | Safer. |
""",
}

# Changelogs that do not show which way they run, or are not a list yet.
SHORT_LOGS = {
    "null.yaml": "changelog:  # none yet\n" + _YAML,
    "tilde.yaml": _YAML + "changelog: ~\n",
    "empty-list.yaml": _YAML + "changelog: []  # none yet\n",
    "one-note.yaml": _YAML + "changelog: First rules, mostly.\n",
    "one-entry.yaml": _YAML + "changelog:\n  version: 1.4\n  note: First rules.\n",
    "one-entry-shallow.yaml": _YAML + "changelog:\n version: 1.4\n note: First rules.\n",
    "no-versions.yaml": _YAML + "changelog:\n  - First rules.\n  - Safer deploys.\n",
    "json-null.yaml": '{"version": "1.4", "changelog": null, "rules": ["Deploy from release."]}\n',
    "json-one-entry.yaml": '{"version": "1.4", "changelog": {"note": "First."}, "rules": ["Deploy."]}\n',
    "empty-section.md": _MARKDOWN + "Newest first.\n\n## Contacts\n",
    "one-release.md": _MARKDOWN + "### 1.4\n\n- First rules.\n",
    "unreleased.md": _MARKDOWN + "### Unreleased\n\n- Tidy.\n### 1.4\n\n- Safer.\n### 1.3\n- First.\n",
    "no-versions.md": _MARKDOWN + "- First rules.\n- Safer deploys.\n",
    "one-bullet.md": _MARKDOWN + "- First rules.\n",
}

ENDINGS = {
    "lf": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "unended": lambda text: text.rstrip("\n"),
    "crlf-unended": lambda text: text.rstrip("\n").replace("\n", "\r\n"),
}
