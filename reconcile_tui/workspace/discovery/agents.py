"""Where each agent keeps its runbooks and memos. A new agent is one entry in AGENTS.

Patterns match in any letter case. One that starts with `~/` lies in the user's home folder, where
`{project}` stands for the agent's own name for this workspace.
"""

from dataclasses import dataclass

from reconcile_tui.model import LoadLimit


@dataclass(frozen=True, slots=True)
class Place:
    pattern: str
    what: str
    nested: bool = False  # also in subfolders, spelled exactly so; there it binds its own folder
    paired: bool = False  # a common name: in a subfolder it needs a runbook and a memo side by side
    needs: tuple[str, ...] = ()  # counts only where one of these stands too
    limit: LoadLimit | None = None
    report_only: bool = False
    per_folder: bool = False  # each folder is the memory of another agent

    @property
    def in_home(self) -> bool:
        return self.pattern.startswith("~/")

    @property
    def shared(self) -> bool:
        """One file for all of the user's projects."""
        return self.in_home and "{project}" not in self.pattern


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    runbooks: tuple[Place, ...] = ()
    memos: tuple[Place, ...] = ()
    generated: tuple[str, ...] = ()  # its own output, which lies among the memos
    home: tuple[str, str] | None = None  # its folder in the home folder, and the variable that moves it


_CLAUDE_INDEX = LoadLimit(lines=200, characters=25_000, utf16=True, strips_comments=True)
_OPENCLAW_FILE = LoadLimit(characters=20_000, utf16=True, tail_share=0.25)
_OPENCLAW = ("SOUL.md", "IDENTITY.md", "HEARTBEAT.md", ".openclaw/*")
_MEMORY_FOLDER = (*_OPENCLAW, "MEMORY.md", "memory/MEMORY.md", "memory/[12][0-9][0-9][0-9]-[01][0-9]-*.md")
_SUB_AGENT = ".claude/agent-memory{,-local}/*"

AGENTS = (
    Agent(
        "",
        runbooks=(
            Place("runbook.{yaml,yml}", "the usual name", nested=True, paired=True),
            Place("RUNBOOK.md", "the usual name", nested=True, paired=True),
            Place("AGENTS.md", "instructions for any agent", nested=True),
            Place("AGENT.md", "instructions for any agent", nested=True),
        ),
        memos=(
            Place("memo.md", "the usual name", nested=True, paired=True),
            Place("MEMORY.md", "the usual name", nested=True, paired=True),
            Place("napkin.md", "a napkin"),
            Place(".{claude,codex,cursor,agents,agent,opencode}/napkin.md", "a napkin", nested=True),
            Place("{LEARNINGS,LESSONS}.md", "learnings"),
            Place(".{claude,codex,cursor,agents,agent}/{learnings,lessons}.md", "learnings"),
            Place("tasks/lessons.md", "learnings"),
            Place(".learnings/*.md", "learnings", nested=True),
            Place(".{agents,agent}/memory.md", "notes"),
        ),
    ),
    Agent(
        "Claude Code",
        runbooks=(
            Place("CLAUDE.md", "project instructions", nested=True),
            Place(".claude/CLAUDE.md", "project instructions", nested=True),
            Place("CLAUDE.local.md", "personal instructions", nested=True),
            Place(".claude/rules/**/*.md", "rules", nested=True),
            Place("~/.claude/CLAUDE.md", "global instructions"),
            Place("~/.claude/rules/**/*.md", "global rules"),
        ),
        memos=(
            Place(f"{_SUB_AGENT}/MEMORY.md", "sub-agent index", True, limit=_CLAUDE_INDEX, per_folder=True),
            Place(f"{_SUB_AGENT}/**/*.md", "sub-agent memory", nested=True, per_folder=True),
            Place(".claude/MEMORY.md", "notes"),
            Place(".claude/memory/**/*.md", "notes"),
            Place("~/.claude/projects/{project}/memory/MEMORY.md", "auto memory index", limit=_CLAUDE_INDEX),
            Place("~/.claude/projects/{project}/memory/**/*.md", "auto memory"),
        ),
        home=(".claude", "CLAUDE_CONFIG_DIR"),
    ),
    Agent(
        "Codex",
        runbooks=(
            Place("AGENTS.override.md", "overriding instructions", nested=True),
            Place("~/.codex/AGENTS{,.override}.md", "global instructions"),
        ),
        memos=(
            Place("~/.codex/memories/{MEMORY,memory_summary}.md", "generated memories", report_only=True),
        ),
        home=(".codex", "CODEX_HOME"),
    ),
    Agent(
        "Hermes",
        runbooks=(
            Place("{.hermes,HERMES}.md", "project instructions"),
            Place("SOUL.md", "persona", needs=("memories/{MEMORY,USER}.md",)),
            Place(".hermes/SOUL.md", "persona"),
            Place("~/.hermes/SOUL.md", "persona"),
        ),
        memos=(
            Place("memories/{MEMORY,USER}.md", "memory", needs=("SOUL.md", "config.yaml")),
            Place(".hermes/memories/{MEMORY,USER}.md", "memory"),
            Place("~/.hermes/memories/{MEMORY,USER}.md", "memory"),
        ),
        home=(".hermes", "HERMES_HOME"),
    ),
    Agent(
        "OpenClaw",
        runbooks=(Place("SOUL.md", "persona"), Place("TOOLS.md", "tool conventions", needs=_OPENCLAW)),
        memos=(
            Place("MEMORY.md", "long-term memory", needs=_OPENCLAW, limit=_OPENCLAW_FILE),
            Place("BELIEFS.md", "beliefs"),
            Place("memory/**/*.md", "notes", needs=_MEMORY_FOLDER),
        ),
        generated=("**/memory/dreaming/**",),
    ),
    Agent(
        "Cline",
        runbooks=(
            Place(".clinerules", "rules"),
            Place(".clinerules/**/*.{md,txt}", "rules"),
            Place("~/Documents/Cline/Rules/*.md", "global rules"),
        ),
        memos=(
            Place("memory-bank/**/*.md", "memory bank", nested=True),
            Place("{.clinerules,.cline,.cursor,.github,docs}/memory-bank/**/*.md", "memory bank"),
            Place("cline_docs/*.md", "memory bank"),
        ),
    ),
    Agent(
        "Kilo Code",
        runbooks=(Place(".kilocode/rules/**/*.md", "rules"),),
        memos=(Place(".kilocode/rules/memory-bank/**/*.md", "memory bank"),),
    ),
    Agent(
        "Serena",
        memos=(
            Place(".serena/memories/**/*.md", "memories", nested=True),
            Place("~/.serena/memories/global/**/*.md", "global memories"),
        ),
    ),
    Agent(
        "Jules",
        runbooks=(Place(".jules/AGENTS.md", "instructions"),),
        memos=(Place(".jules/*.md", "journal"),),
    ),
    Agent(
        "Cursor",
        runbooks=(Place(".cursorrules", "rules"), Place(".cursor/rules/**/*.{mdc,md}", "rules", nested=True)),
        memos=(Place(".cursor/{memory,memories}.md", "notes"), Place(".cursor/memory/**/*.md", "notes")),
    ),
    Agent(
        "Gemini CLI",
        runbooks=(
            Place("GEMINI.md", "project instructions", nested=True),
            Place(".gemini/GEMINI.md", "project instructions"),
            Place("~/.gemini/GEMINI.md", "global instructions"),
        ),
        memos=(Place("~/.gemini/tmp/{project}/memory/*.md", "private project memory"),),
    ),
    Agent(
        "Copilot",
        runbooks=(
            Place(".github/copilot-instructions.md", "repository instructions"),
            Place(".github/instructions/**/*.instructions.md", "path instructions"),
        ),
        memos=(Place(".github/instructions/{,*-}memory.instruction{,s}.md", "notes"),),
    ),
    Agent(
        "Windsurf",
        runbooks=(
            Place(".windsurfrules", "rules"),
            Place(".{windsurf,devin}/rules/**/*.md", "rules", nested=True),
            Place("~/.codeium/windsurf/memories/global_rules.md", "global rules"),
        ),
    ),
)
