"""What the judge knows of English and of tools. A list has commas; a table has one group a line."""

from enum import IntEnum, auto


class Role(IntEnum):
    """What a word does to the words around it."""

    CONTENT = auto()
    FILLER = auto()
    NOT = auto()  # denies what follows
    WITHOUT = auto()  # denies a phrase, and leaves the clause before it standing
    BANNED = auto()  # denies what came before
    GONE = auto()  # says that what came before has ceased to be
    ALLOWED = auto()
    WAIVED = auto()
    MUST = auto()
    ONLY = auto()
    IF = auto()
    UNLESS = auto()
    BECAUSE = auto()
    BEFORE = auto()
    AFTER = auto()
    FIRST = auto()
    THEN = auto()
    LAST = auto()
    AND = auto()
    OR = auto()
    ALSO = auto()
    PREPOSITION = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    COMMA = auto()
    OPEN = auto()
    CLOSE = auto()
    COLON = auto()
    ARROW = auto()
    BREAK = auto()
    STOP = auto()
    QUESTION = auto()


# The words that tie clauses together. A paraphrase changes the verbs and nouns, but tends to keep these.
JOINTS = frozenset({Role.BEFORE, Role.AFTER, Role.FIRST, Role.ONLY, Role.UNLESS, Role.IF, Role.BECAUSE})


def listed(text: str) -> list[str]:
    return [entry.strip() for entry in text.replace("\n", ",").split(",") if entry.strip()]


def groups(table: str) -> list[list[str]]:
    return [listed(line) for line in table.strip().splitlines()]


_ROLES = {
    Role.FILLER: """a, an, the, is, are, am, was, were, be, been, being, do, does, did, done, has, have
        had, it, its, it's, this, that, that's, these, those, they, them, their, they're, there, there's
        here, i, i'm, i've, i'd, i'll, me, my, we, we're, we've, our, us, you, your, you're, you'll, he
        she, his, her, will, would, can, could, may, might, get, gets, got, go, goes, use, uses, used
        using, please, ever, any, anything, all, each, every, everything, some, something, such, same
        both, either, one, ones, which, who, what, how, whatever, than, very, really, still, already, now
        just, simply, even, own, e.g, i.e, etc, like, up, out, as, of, about, itself, yourself, myself
        more, most, much, way, thing, things, instead, prefer, prefers, preferred, note, remember
        currently, actually, usually, generally, via""",
    Role.NOT: """not, never, don't, dont, doesn't, didn't, isn't, aren't, wasn't, won't, can't, cannot
        mustn't, shouldn't, hasn't, haven't, avoid, avoids, no longer, nobody, neither, refrain
        stop using, skip, ❌, 🚫, ⛔, ✗, ✘""",
    Role.WITHOUT: "no, without, free of, vs, versus, instead of, rather than, in place of, as opposed to",
    Role.BANNED: "forbidden, banned, prohibited, disallowed, discouraged, off limits, off-limits, is frozen",
    Role.GONE: """deprecated, obsolete, unsupported, is gone, are gone, is removed, are removed, was removed
        were removed, been removed, is retired, are retired, was retired, been retired, is dead, is closed
        was renamed, been renamed, was replaced, been replaced, is replaced, no longer exists""",
    Role.ALLOWED: """allowed, permitted, accepted, fine, ok, okay, acceptable, is safe, are safe, it's safe
        feel free, go ahead, harmless, is enough, good enough, suffices""",
    Role.WAIVED: """no need, needn't, optional, unnecessary, don't bother, don't need, doesn't need
        not needed, not required, not necessary, don't have to, doesn't have to, can skip, can be skipped""",
    Role.MUST: """must, always, should, required, require, requires, mandatory, need, needs, needed
        have to, has to, make sure, be sure, ensure, necessary""",
    Role.ONLY: "only, solely, exclusively",
    Role.IF: "if, when, whenever, while, where, in case, wherever",
    Role.UNLESS: "unless, except, outside of, apart from, other than, exception",
    Role.BECAUSE: "because, since, so, otherwise, or else, else, to avoid, to prevent, due to",
    Role.BEFORE: "before, prior to, ahead of, until",
    Role.AFTER: "after, once",
    Role.FIRST: "first, beforehand, up front, upfront",
    Role.THEN: "then, followed by",
    Role.LAST: "afterwards, afterward, later, last, fallback",
    Role.AND: "and, &, +, plus",
    Role.OR: "or, nor, /",
    Role.ALSO: "also, too, as well, additionally",
    Role.PREPOSITION: """in, on, at, to, from, for, with, by, into, onto, inside, through, against, per
        during, under, over""",
    Role.AT_LEAST: """at least, minimum, min, or newer, or later, or above, or higher, or more, ≥, >=, >
        more than""",
    Role.AT_MOST: """at most, maximum, max, up to, or less, or fewer, ≤, <=, <, less than, fewer than
        within, no more than, below""",
    Role.OPEN: "(",
    Role.CLOSE: ")",
    Role.COLON: ":, =",
    Role.ARROW: "→, ->, =>, ⇒",
    Role.BREAK: ";, —, –, -, --, |, but, however, though, although, whereas",
    Role.STOP: "., !, 。",
    Role.QUESTION: "?",
}
ROLES = {",": Role.COMMA} | {word: role for role, words in _ROLES.items() for word in listed(words)}

# Words that stand for one another in instructions. The first names the group.
SYNONYMS = groups("""
    pr, prs, pull request, pull requests, merge request, mr
    repo, repository, codebase
    doc, docs, documentation, document
    config, configuration, configure, cfg, setting
    dependency, dep, deps
    directory, dir, folder
    environment, env
    variable, var
    message, msg, msgs
    function, fn, func
    argument, arg, parameter, param
    database, db
    production, prod
    development, dev
    application, app
    package, pkg
    library, lib
    specification, spec
    authentication, auth
    kubernetes, k8s
    typescript, ts
    javascript, js
    postgres, postgresql
    temporary, temp, tmp
    character, char, column, col
    manual, manually, by hand, hand, hand-edit, hand-edited, hand-written, handwritten
    automatic, automatically, auto, automated
    edit, modify, change, touch, alter, tweak, adjust, modification
    delete, remove, drop, erase, wipe, removal, deletion, strip, purge, discard, get rid
    create, make
    run, execute, invoke, ran, rerun, re-run
    start, begin, launch, kick off
    finish, complete, wrap up
    check, verify, confirm, validate, double-check, verification, validation
    fix, repair, resolve
    update, upgrade, bump, refresh
    ask, approval, approve, permission, sign-off, signoff, go-ahead, consent, check with
    tell, mention, notify, inform, told, say, report, disclose, flag up, point out
    short, brief, concise, terse, succinct
    big, large, huge
    small, tiny, minimal
    fast, quick, quickly, faster, quicker, speedy
    error, failure, fail, crash
    bug, defect
    pass, green, succeed, successful, successfully
    live, belong, reside, located, sit
    put, place, insert
    write, written, wrote
    build, built, rebuild, compile
    keep, kept, stay, remain, preserve, retain
    generate, regenerate, autogenerated, auto-generated
    show, display, shown
    find, search, look up, lookup, locate, grep
    choose, pick, select, choice
    revert, roll back, rollback, undo, back out
    retry, attempt
    secret, credential
    lint, linter
    format, formatter, reformat
    timeout, time out, times out, time-out
    typecheck, type check, type-check, type-checking, type checking
    hardcode, hard-code, hard-coded, hard code
    setup, set up
    title, headline
    describe, description, explain, explanation
    separate, distinct
    whole, entire, full, completely, entirely
    people, human, person
    limit, cap
    old, legacy, older, outdated
    latest, newest
    send, sent, transmit
    break, broken, broke
    contain, include
    wait, await
    backup, back up
    handoff, hand off, handover, hand over
    cleanup, clean, clean up, tidy, tidy up
    reason, why, rationale, justification, justify
    reply, response, respond, answer
    notice, spot
    problem, issue
    specific, particular
    enough, sufficient
    unused, dead
    reproduce, repro
    compatible, compatibility, compat
    information, info
    reference, ref, refer
    implement, implementation, impl
    initialize, initialise, init
    behavior, behaviour
    license, licence
    easy, simple, easiest, simplest
    raise, throw
    suppress, silence
    adjacent, neighboring, neighbouring, nearby, surrounding
    assert, assertion
    render, draw
    directly, straight
    slow, sluggish, expensive, costly
    flaky, flake, intermittent, nondeterministic, non-deterministic
    duplicate, duplication, copy, repeat
    expose, leak, reveal
    order, sequence, ordering
    prefix, start with, starts with, begin with, begins with
    suffix, end with, ends with
    guess, assume, assumption, speculate
    unclear, ambiguous, unsure, uncertain, doubt
    mock, stub, fake
    helper, utility, util
    refactor, restructure, rework
    simultaneously, concurrently, concurrent, parallel
    sequential, serial, serially, sequentially
    immediately, right away, at once, promptly
    correct, accurate, accurately
    wrong, incorrect, invalid
    unrelated, irrelevant
    relevant, related, corresponding, matching, affected
    match, mirror, consistent
    existing, pre-existing, preexisting
    disable, turn off, switch off, turned off, switched off, deactivate
    enable, turn on, switch on, turned on, switched on, activate
    bypass, circumvent, work around, sidestep
    ignore, disregard
    publish, ship
    download, fetch
    save, persist
    print, output, emit
    comment, remark
    annotation, annotate, hint
    exception, exc
    changelog, change log
    coauthor, co-author, co-authored, co-authored-by
    e2e, end-to-end
    ai, llm, assistant
    cli, command line, command-line
    maintainer, owner
    summary, summarize, summarise, recap
    size, length
    lockfile, lock file
    filename, file name
    uppercase, upper case, upper-case, capitalize, capitalise, capitalized, capitalised, capital
    lowercase, lower case, lower-case
    color, colour
    organize, organise
    optimize, optimise
    serialize, serialise
    analyze, analyse, analysis
    performance, perf
    benchmark, bench
    minimize, minimise, reduce
    backward, backwards
    asynchronous, async
""")

# Things of which a project picks one.
RIVALS = {
    name: listed(members)
    for name, _, members in (
        line.strip().partition(": ")
        for line in """
    package manager: npm, pnpm, yarn, bun
    package runner: npx, pnpx, bunx
    Python installer: pip, uv, poetry, pipenv, conda, pdm, hatch
    JavaScript test runner: jest, vitest, mocha, ava, jasmine
    browser test tool: playwright, cypress, selenium, puppeteer
    Python test runner: pytest, unittest, nose
    test environment manager: tox, nox
    JavaScript formatter: prettier, biome, oxfmt, dprint
    JavaScript linter: eslint, biome, oxlint, tslint
    Python formatter: black, ruff, yapf, autopep8
    Python linter: flake8, ruff, pylint
    import sorter: isort, ruff
    type checker: mypy, pyright, ty, pyre, pytype, basedpyright, pyrefly
    CI service: travis, jenkins, circleci, github actions, gitlab ci, buildkite, appveyor, teamcity
    bundler: webpack, vite, rollup, esbuild, parcel, rspack, tsup
    build tool: maven, mvn, gradle, gradlew, bazel, sbt, cmake, meson
    monorepo tool: nx, turbo, turborepo, lerna
    hook manager: husky, lefthook, prek
    documentation tool: sphinx, mkdocs, docusaurus, hugo, jekyll
    database: postgres, mysql, sqlite, mongodb, mariadb, dynamodb
    container tool: docker, podman
    cloud: aws, gcp, azure
    host: heroku, vercel, netlify
    infrastructure tool: terraform, pulumi, cloudformation, opentofu
    HTTP client: httpx, aiohttp, axios, urllib
    web framework: django, flask, fastapi
    UI framework: react, vue, svelte, angular
    dependency bot: dependabot, renovate
    chat: slack, discord, irc, gitter, zulip, mattermost
    file format: yaml, toml, json, xml, ini
    markup: markdown, rst, restructuredtext, asciidoc
    naming style: camelcase, snake_case, kebab-case, pascalcase
    indentation: tabs, spaces
    line ending: lf, crlf
    way to merge: squash, rebase, merge commit, merge commits
    JVM formatter: spotless, checkstyle, ktlint, ktfmt, scalafmt
    JVM test runner: junit, testng, spock, kotest
    mocking library: mockito, mockk, easymock
    Go mocking library: gomock, mockery, counterfeiter
    Go logger: zap, logrus, zerolog, slog
    Python logger: loguru, structlog
    JavaScript logger: winston, pino, bunyan
    schema library: zod, yup, joi, valibot, arktype
    date library: dayjs, luxon, date-fns
    async runtime: asyncio, anyio, trio
    Rust async runtime: tokio, async-std, smol
    Ruby test runner: rspec, minitest
    PHP test runner: phpunit, pest
    ORM: prisma, drizzle, typeorm, sequelize
    styling tool: tailwind, sass, styled-components
    issue tracker: jira, trello, asana, bugzilla
    task runner: justfile, makefile, taskfile
    day: monday, tuesday, wednesday, thursday, friday, saturday, sunday
    interval: hourly, daily, nightly, weekly, monthly, quarterly, yearly
""".strip().splitlines()
    )
}

OPPOSITES = groups("""
    manual, automatic
    manual, generate
    enable, disable
    include, exclude
    absolute, relative
    public, private
    internal, external
    sync, asynchronous
    synchronous, asynchronous
    parallel, sequential
    lowercase, uppercase
    top, bottom
    above, beneath
    single, double, multiple
    true, false
    local, remote, global
    local, utc
    staging, production
    major, minor, patch
    ascending, descending
    append, prepend
    keep, delete
    short, long
    separate, together, combine
    client, server
    singular, plural
    past, present, imperative
    draft, ready
    static, dynamic
    lazy, eager
    stdout, stderr
    british, american
    prefix, suffix
    inline, separate
    explicit, implicit
    allow, deny
    increase, decrease
    mutable, immutable
    verbose, short
    shallow, deep
""")

BRANCHES = frozenset(listed("main, master, trunk, develop"))

# A unit's name, what it measures, and its size.
UNITS = {
    word: (measure, size)
    for measure, size, words in (
        ("time", 0.001, "ms, millisecond, milliseconds"),
        ("time", 1, "s, sec, secs, second, seconds"),
        ("time", 60, "m, min, mins, minute, minutes"),
        ("time", 3600, "h, hr, hrs, hour, hours"),
        ("time", 86400, "d, day, days"),
        ("time", 604800, "week, weeks"),
        ("time", 2592000, "month, months"),
        ("time", 31536000, "year, years"),
        ("size", 1, "byte, bytes"),
        ("size", 2**10, "kb, kib"),
        ("size", 2**20, "mb, mib, mi"),
        ("size", 2**30, "gb, gib, gi"),
        ("share", 1, "%, percent"),
        ("width", 1, "char, chars, character, characters, col, cols, column, columns"),
        ("count", 1, "x, times, retries, retry, attempts, attempt, tries"),
    )
    for word in listed(words)
}

NUMBERS = {
    word: str(value)
    for value, word in enumerate(listed("zero, one, two, three, four, five, six, seven, eight, nine, ten"))
} | {"twelve": "12", "fifteen": "15", "twenty": "20", "thirty": "30", "sixty": "60", "ninety": "90"}

# Denials that give an order. "It does not retry" only describes.
FIRM_DENIALS = frozenset(
    listed("""never, don't, dont, avoid, mustn't, shouldn't, refrain, stop using, skip, instead of
    rather than, in place of, over, ❌, 🚫, ⛔, ✗""")
)

# Words that carry a sentence without naming its subject, so that a paraphrase may add or drop them.
LIGHT_WORDS = listed("""run, add, put, keep, set, make, take, give, let, write, open, start, leave, want
    user, mean, come, look, try, work, count, belong, follow, store, hold, happen, new, real, actual
    right, proper, good, plain, time, part, case, sure, code, file, project, repo, agent
    directly, properly, everywhere, anywhere, nothing, own, other, whole, small, stick, handle, job
    exist, call, apply, support, default""")

# Verbs that open an instruction.
COMMANDS = frozenset(
    listed("""use, set, pass, run, add, call, put, keep, prefer, export, write, read, edit, check
    create, make, install, import, include, deploy, push, commit, open, upload, send, store, start
    follow, apply, update""")
)

IRREGULAR_PAST = frozenset(
    listed("""was, were, had, did, didn't, wasn't, weren't, ran, took, went, got, made, found, forgot
    broke, spent, left, lost, sent, wrote, saw, came, gave, told, said, caught, sat, thought, began
    fell, kept""")
)

# Frequent short words of other languages in Latin script that are not English words too.
FOREIGN_WORDS = frozenset(
    listed("""der, das, und, nicht, nie, niemals, kein, keine, mit, für, ist, wird, werden, immer, nur
    statt, auf, von, vor, ein, eine, den, dem, le, les, ne, pas, jamais, une, est, avec, pour, dans
    toujours, du, sur, au, el, los, las, nunca, siempre, para, con, que, una, por, en, de, la, se, usar
    antes, não, sempre, uma, em, il, mai, che, di, niet, nooit, altijd, het, een, voor, geen, inte, ikke
    och, jest, zawsze, nigdy, jangan, tidak, dan, yang, untuk, không, và, için, değil, asla, kullanma
    utiliser, verwenden, benutzen""")
)
